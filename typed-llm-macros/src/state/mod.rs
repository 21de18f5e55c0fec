//! `#[derive(State)]`: parse the struct into a view, then emit its implementations.

mod emit;
mod view;

use proc_macro2::TokenStream;
use syn::DeriveInput;

pub fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    // What could be read is still emitted, or each use of the type would add an error of its own.
    let (view, errors) = view::View::parse(&input);
    let mut output = emit::implementations(&view);
    output.extend(errors.into_iter().map(syn::Error::into_compile_error));
    output
}
