//! The code for a checked tool.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, ItemFn, ItemImpl, Path, ReturnType};

use super::signature::{Parameter, Passing, Receiver, Tool};
use crate::output::case::Case;
use crate::output::syntax::generated;

/// `name` becomes a function that gives the tool, and the original moves to `name::call`. A
/// function, unlike a constant or a unit struct, leaves its name free for variables.
pub fn function(krate: &Path, tool: &Tool, mut function: ItemFn) -> TokenStream {
    let Tool { name, description, ident, cfgs, .. } = tool;
    let vis = function.vis.clone();
    let docs: Vec<_> =
        function.attrs.iter().filter(|attr| attr.path().is_ident("doc")).cloned().collect();
    function.sig.ident = Ident::new("call", ident.span());

    let arguments = arguments(krate, tool);
    let outcome = outcome(krate, tool, quote!(#ident::call), None);
    let make = if tool.is_async {
        quote_spanned!(generated(ident.span())=>
            #krate::Tool::new(#name, #description, |__arguments: __Arguments| async move { #outcome })
        )
    } else {
        quote!(#krate::Tool::blocking(#name, #description, |__arguments: __Arguments| { #outcome }))
    };
    let holder_doc = format!("Holds the function of the `{name}` tool, as `call`.");
    quote! {
        #(#docs)* #(#cfgs)*
        #vis fn #ident() -> #krate::Tool<'static> {
            #arguments
            #make
        }

        #[doc = #holder_doc]
        #[allow(non_camel_case_types)]
        #[derive(::core::fmt::Debug)]
        #(#cfgs)*
        #vis enum #ident {}

        #(#cfgs)*
        impl #ident {
            #function
        }
    }
}

pub fn toolbox(krate: &Path, tools: &[Tool], block: &ItemImpl) -> TokenStream {
    let (generics, _, bounds) = block.generics.split_for_impl();
    let own_type = &block.self_ty;
    let methods = tools.iter().map(|tool| method(krate, tool));
    let is_shared = tools.iter().all(|tool| tool.receiver == Receiver::Shared);
    let shared =
        is_shared.then(|| quote!(impl #generics #krate::SharedToolbox for #own_type #bounds {}));
    quote! {
        #block

        impl #generics #krate::Toolbox for #own_type #bounds {
            fn methods() -> ::std::vec::Vec<#krate::__tool::Method<Self>> {
                ::std::vec::Vec::from([#(#methods),*])
            }
        }

        #shared
    }
}

fn method(krate: &Path, tool: &Tool) -> TokenStream {
    let Tool { name, description, ident, cfgs, .. } = tool;
    let arguments = arguments(krate, tool);
    let outcome = outcome(krate, tool, quote!(Self::#ident), Some(quote!(__toolbox,)));
    let receiver =
        if tool.receiver == Receiver::Shared { quote!(Shared) } else { quote!(Exclusive) };
    let run = quote_spanned! {generated(ident.span())=>
        |__toolbox, __arguments| ::std::boxed::Box::pin(async move {
            let __arguments: __Arguments = #krate::__tool::arguments(__arguments);
            #outcome
        })
    };
    quote! {
        #(#cfgs)*
        {
            #arguments
            #krate::__tool::Method::new::<__Arguments>(
                #name,
                #description,
                #krate::__tool::Receiver::#receiver(#run),
            )
        }
    }
}

fn arguments(krate: &Path, tool: &Tool) -> TokenStream {
    let title = format!("{}Arguments", Case::Pascal.field(&tool.name.replace('-', "_")));
    let fields = tool.parameters.iter().filter(|_| tool.is_sound);
    let fields =
        fields.map(|Parameter { attrs, ident, owned, .. }| quote!(#(#attrs)* #ident: #owned));
    quote! {
        #[derive(#krate::LlmOutput)]
        #[llm(crate = #krate, rename = #title)]
        struct __Arguments { #(#fields),* }
    }
}

/// Calls the function on `__arguments`, and gives what the model is told.
fn outcome(
    krate: &Path,
    tool: &Tool,
    callee: TokenStream,
    receiver: Option<TokenStream>,
) -> TokenStream {
    if !tool.is_sound {
        return quote!(::core::result::Result::Ok(::std::string::String::new()));
    }
    let values = tool.parameters.iter().map(|Parameter { ident, passing, .. }| match passing {
        Passing::Move => quote!(__arguments.#ident),
        Passing::Borrow => quote!(&__arguments.#ident),
        Passing::BorrowInside => quote!(__arguments.#ident.as_ref()),
        Passing::DerefInside => quote!(__arguments.#ident.as_deref()),
    });
    let wait = tool.is_async.then(|| quote!(.await));
    let place = match &tool.output {
        ReturnType::Type(_, ty) => ty.span(),
        ReturnType::Default => tool.ident.span(),
    };
    quote_spanned! {generated(place)=>
        #[allow(unused_imports)]
        use #krate::__tool::Infallible as _;
        #krate::__tool::Returned(#callee(#receiver #(#values),*) #wait).outcome()
    }
}
