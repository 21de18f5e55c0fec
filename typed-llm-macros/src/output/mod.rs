//! `#[derive(LlmOutput)]`: parse, check, emit.

pub mod attrs;
mod bounds;
pub mod case;
mod check;
mod constraints;
mod emit;
pub mod errors;
mod formats;
mod item;
pub mod keys;
mod literal;
mod readable;
pub mod syntax;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use errors::Errors;
use item::Item;

/// Whatever is wrong is left out and the rest is emitted, so that one build shows every mistake
/// and no use of the type adds to them.
pub fn expand(input: TokenStream) -> TokenStream {
    let input = match parse(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let item = Item::parse(&input, &mut errors);
    check::all(&item, &mut errors);
    let mut output = errors.into_tokens();
    output.extend(emit::item(&item));
    output
}

/// `Self` is spelt out, since field types and attributes are also used outside the `impl`.
fn parse(tokens: TokenStream) -> syn::Result<DeriveInput> {
    let input: DeriveInput = syn::parse2(tokens.clone())?;
    if !syntax::mentions(tokens.clone(), &|ident| ident == "Self") {
        return Ok(input);
    }
    syn::parse2(syntax::replace_self(tokens, &input))
}
