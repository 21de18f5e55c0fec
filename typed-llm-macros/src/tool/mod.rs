use proc_macro2::TokenStream;

pub fn expand_function(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

pub fn expand_impl(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}
