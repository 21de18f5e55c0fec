//! The macros of typed-llm. Use them through `typed_llm` and `typed_llm_graph`.

mod format_grammar;
mod output;
mod spelling;
mod state;
mod tool;

use proc_macro::TokenStream;

/// Gives a struct or enum its schema and its validating parser.
#[proc_macro_derive(LlmOutput, attributes(llm, serde))]
pub fn derive_llm_output(input: TokenStream) -> TokenStream {
    output::expand(input.into()).into()
}

/// Makes a struct a view of a graph's named, typed channels.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: TokenStream) -> TokenStream {
    state::expand(input.into()).into()
}

/// Makes a function a tool that a model can call.
#[proc_macro_attribute]
pub fn tool(arguments: TokenStream, item: TokenStream) -> TokenStream {
    tool::expand_function(arguments.into(), item.into()).into()
}

/// Makes the methods of an `impl` block tools that a model can call.
#[proc_macro_attribute]
pub fn tools(arguments: TokenStream, item: TokenStream) -> TokenStream {
    tool::expand_impl(arguments.into(), item.into()).into()
}

/// The source of the formats' grammars, since a macro crate can export no function.
#[doc(hidden)]
#[proc_macro]
pub fn format_grammar(_: TokenStream) -> TokenStream {
    include_str!("format_grammar.rs").parse().expect("this crate compiles the same file")
}
