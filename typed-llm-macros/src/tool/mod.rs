//! `#[tool]` and `#[tools]`: each tool gets a hidden struct of its arguments, which derives
//! `LlmOutput`, so that parameters take the same attributes and parser as fields.

mod emit;
mod options;
mod signature;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, ImplItem, Item, ItemFn, ItemImpl};

use self::options::Options;
use self::signature::{Receiver, Tool};
use crate::output::errors::Errors;

pub fn expand_function(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item, errors| match item {
        Item::Fn(function) => function_tool(arguments, function, errors),
        other => misplaced(
            other,
            errors,
            "`#[tool]` goes on a function; an `impl` block takes `#[tools]`",
        ),
    })
}

pub fn expand_impl(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item, errors| match item {
        Item::Impl(block) if block.trait_.is_none() => method_tools(arguments, block, errors),
        Item::Impl(block) => {
            misplaced(block, errors, "`#[tools]` goes on a type's own `impl` block, not a trait's")
        }
        other => misplaced(
            other,
            errors,
            "`#[tools]` goes on an `impl` block; a function takes `#[tool]`",
        ),
    })
}

/// Something is emitted even beside errors, so that no use of the item adds to them.
fn expand(item: TokenStream, emit: impl FnOnce(Item, &mut Errors) -> TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let output =
        errors.keep(syn::parse2(item.clone())).map_or(item, |item| emit(item, &mut errors));
    let errors = errors.into_tokens();
    quote!(#errors #output)
}

fn misplaced(item: impl ToTokens, errors: &mut Errors, message: &str) -> TokenStream {
    errors.keep::<()>(Err(syn::Error::new(proc_macro2::Span::call_site(), message)));
    item.into_token_stream()
}

fn function_tool(arguments: TokenStream, mut function: ItemFn, errors: &mut Errors) -> TokenStream {
    let mut options = Options::default();
    options.read(arguments, &["rename", "description", "crate"], errors);
    options.take_from(&mut function.attrs, &["rename", "description", "crate"], errors);
    let tool = Tool::take(&mut function.sig, &function.attrs, &options, errors);
    if let Some(receiver) = function.sig.receiver() {
        errors.at(
            receiver,
            "a method cannot be a tool by itself: mark its `impl` block `#[typed_llm::tools]`",
        );
        return function.into_token_stream();
    }
    emit::function(&options.krate(), &tool, function)
}

fn method_tools(arguments: TokenStream, mut block: ItemImpl, errors: &mut Errors) -> TokenStream {
    let mut block_options = Options::default();
    block_options.read(arguments, &["crate"], errors);
    let errors_before = errors.count();
    let marked = |item: &ImplItem| matches!(item, ImplItem::Fn(f) if f.attrs.iter().any(options::is_tool_mark));
    let only_marked = block.items.iter().any(marked);

    let mut tools = Vec::<Tool>::new();
    for item in &mut block.items {
        let is_marked = marked(item);
        let ImplItem::Fn(method) = item else { continue };
        let mut options = Options::default();
        options.take_from(&mut method.attrs, &["rename", "description", "skip"], errors);
        let has_self = matches!(method.sig.inputs.first(), Some(FnArg::Receiver(_)));
        if options.skip || !(is_marked || (has_self && !only_marked)) {
            continue;
        }
        let tool = Tool::take(&mut method.sig, &method.attrs, &options, errors);
        if tool.receiver == Receiver::None {
            let place = method
                .sig
                .receiver()
                .map_or(method.sig.ident.to_token_stream(), ToTokens::to_token_stream);
            errors.at(
                place,
                "a tool takes `&self` or `&mut self`; mark any other method `#[llm(skip)]`",
            );
        } else if tool.cfgs.is_empty() && tools.iter().any(|other| other.name == tool.name) {
            errors.at(&method.sig.ident, format!("another tool is already named `{}`", tool.name));
        } else {
            tools.push(tool);
        }
    }
    if tools.is_empty() && errors.count() == errors_before {
        errors.at(
            &block.self_ty,
            "this block has no tools: each is a method that takes `&self` or `&mut self`",
        );
    }
    emit::toolbox(&block_options.krate(), &tools, &block)
}
