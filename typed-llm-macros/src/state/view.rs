//! Reads a struct and its `#[state(...)]` attributes.

use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, ExprPath, Fields, GenericArgument, Ident, Path,
    PathArguments, Result, Token, Type, parse_quote,
};

pub struct View<'a> {
    pub input: &'a DeriveInput,
    pub krate: Path,
    /// `None` when the type cannot be a view at all.
    pub channels: Option<Vec<Channel<'a>>>,
}

pub struct Channel<'a> {
    pub field: &'a syn::Field,
    pub ident: &'a Ident,
    /// The field's type, less the `Option` of `keep_if_none`.
    pub ty: &'a Type,
    pub initial: Option<Initial>,
    pub merge: Option<Merge>,
    pub keep_if_none: bool,
}

pub enum Initial {
    Default,
    Expression(Box<Expr>),
}

pub enum Merge {
    Append,
    Reduce(Box<ExprPath>),
}

const FIELD_KEYS: [&str; 4] = ["default", "append", "reduce", "keep_if_none"];

impl<'a> View<'a> {
    pub fn parse(input: &'a DeriveInput) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let mut krate = parse_quote!(::typed_llm_graph);
        each_key(&input.attrs, &mut errors, |meta| {
            if !meta.path.is_ident("crate") {
                return Err(
                    meta.error("only `crate = path` goes on the struct; the rest go on fields")
                );
            }
            krate = meta.value()?.parse()?;
            Ok(())
        });
        let channels = match named_fields(input) {
            Ok(fields) => {
                Some(fields.iter().filter_map(|f| Channel::parse(f, &mut errors)).collect())
            }
            Err(error) => {
                errors.push(error);
                None
            }
        };
        (Self { input, krate, channels }, errors)
    }

    /// Whether the struct or a field has an attribute of this name.
    pub fn has_attribute(&self, name: &str) -> bool {
        let of_fields = self.channels.iter().flatten().flat_map(|channel| &channel.field.attrs);
        self.input.attrs.iter().chain(of_fields).any(|attribute| attribute.path().is_ident(name))
    }
}

fn named_fields(input: &DeriveInput) -> Result<&Fields> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = "a state cannot borrow; own the data, or share it in an `Arc`";
        return Err(Error::new_spanned(lifetime, message));
    }
    match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => Ok(&data.fields),
        _ => Err(Error::new_spanned(
            &input.ident,
            "`State` needs a struct with named fields, since each name is a channel",
        )),
    }
}

impl<'a> Channel<'a> {
    fn parse(field: &'a syn::Field, errors: &mut Vec<Error>) -> Option<Self> {
        let (ident, ty) = (field.ident.as_ref()?, &field.ty);
        let mut channel =
            Self { field, ident, ty, initial: None, merge: None, keep_if_none: false };
        each_key(&field.attrs, errors, |meta| channel.read_key(&meta));
        if let Some((_, value)) = &field.default {
            errors.push(Error::new(value.span(), "write this as `#[state(default = ...)]`"));
        }
        if matches!(channel.merge, Some(Merge::Append)) || option_item(channel.ty).is_some() {
            channel.initial.get_or_insert(Initial::Default);
        }
        Some(channel)
    }

    fn read_key(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let key = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
        match key.as_str() {
            "default" if self.initial.is_some() => return Err(meta.error("`default` is set twice")),
            "default" if meta.input.peek(Token![=]) => {
                self.initial = Some(Initial::Expression(meta.value()?.parse()?));
            }
            "default" => self.initial = Some(Initial::Default),
            "append" | "reduce" if self.merge.is_some() => {
                return Err(meta.error("a field has one reducer: `append` or one `reduce`"));
            }
            "append" => self.merge = Some(Merge::Append),
            "reduce" => {
                let path = meta.value().and_then(|value| value.parse());
                let hint = |_| meta.error("name a function, without quotes: `reduce = path`");
                self.merge = Some(Merge::Reduce(path.map_err(hint)?));
            }
            "keep_if_none" => {
                let hint = || meta.error("`keep_if_none` needs a field of type `Option<T>`");
                self.ty = option_item(&self.field.ty).ok_or_else(hint)?;
                self.keep_if_none = true;
            }
            _ => {
                let near = crate::spelling::nearest(&key, &FIELD_KEYS);
                return Err(meta.error(match near {
                    Some(known) => format!("unknown attribute `{key}`; did you mean `{known}`?"),
                    None => format!("unknown attribute; expected `{}`", FIELD_KEYS.join("`, `")),
                }));
            }
        }
        Ok(())
    }
}

fn each_key(
    attributes: &[Attribute],
    errors: &mut Vec<Error>,
    mut read: impl FnMut(ParseNestedMeta<'_>) -> Result<()>,
) {
    let ours = attributes.iter().filter(|attribute| attribute.path().is_ident("state"));
    errors.extend(ours.filter_map(|attribute| attribute.parse_nested_meta(&mut read).err()));
}

/// The `T` of `Option<T>`.
fn option_item(ty: &Type) -> Option<&Type> {
    let last = match ty {
        Type::Group(group) => return option_item(&group.elem),
        Type::Paren(paren) => return option_item(&paren.elem),
        Type::Path(path) => path.path.segments.last().filter(|last| last.ident == "Option")?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(item) => Some(item),
        _ => None,
    }
}
