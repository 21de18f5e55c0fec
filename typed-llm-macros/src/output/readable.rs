//! The fields that cannot be read at all, and so are left out of what is emitted.

use syn::Type;

use super::attrs::Attrs;
use super::errors::Errors;
use super::syntax::{bare_type, is_named, spell};

pub fn check(field: &syn::Field, attrs: &Attrs, errors: &mut Errors) {
    if let Some((_, value)) = &field.default {
        errors.at(value, "write a field's default as `#[llm(default = ...)]`");
    }
    if attrs.has("skip") || attrs.has("via_serde") {
        return;
    }
    let advice = "is opaque to the schema; add `#[llm(via_serde(as = Type))]` with the type that the JSON has";
    attrs.forbid(&["with", "deserialize_with"], advice, errors);
    if let Some(reference) = reference_in(&field.ty) {
        let owned = match bare_type(&reference.elem) {
            Type::Slice(slice) => format!("Vec<{}>", spell(&slice.elem)),
            ty if is_named(ty, "str") => "String".into(),
            ty => spell(ty),
        };
        errors.at(
            reference,
            format!("an output cannot borrow, since it outlives the reply; write `{owned}`"),
        );
    }
}

fn reference_in(ty: &Type) -> Option<&syn::TypeReference> {
    match bare_type(ty) {
        Type::Reference(reference) => Some(reference),
        Type::Array(array) => reference_in(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().find_map(reference_in),
        Type::Path(path) if !is_named(ty, "PhantomData") => {
            let syn::PathArguments::AngleBracketed(arguments) =
                &path.path.segments.last()?.arguments
            else {
                return None;
            };
            arguments.args.iter().find_map(|argument| match argument {
                syn::GenericArgument::Type(ty) => reference_in(ty),
                _ => None,
            })
        }
        _ => None,
    }
}
