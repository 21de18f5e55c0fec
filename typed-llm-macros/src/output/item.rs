//! The type being derived, with its wire names settled.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Ident, LitStr, Member, Type, Visibility, parse_quote};

use super::attrs::{Attrs, Entry, Value};
use super::case::Case;
use super::constraints::Constraints;
use super::errors::Errors;
use super::keys::Place;
use super::literal::Literal;
use super::readable;
use super::syntax::{is_named, option_of};
use crate::spelling::suggest;

pub struct Item<'a> {
    pub input: &'a DeriveInput,
    pub attrs: Attrs,
    pub name: Name,
    pub form: Form,
    /// The dialects that `strict_for` names.
    pub strict_for: Vec<Ident>,
}

pub enum Form {
    Struct(Body),
    /// Without the skipped variants.
    Enum(Vec<Variant>),
    /// `from` or `try_from`: a newtype of the type that is converted.
    Converted(Body),
}

/// A name on the wire, and where it comes from.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Variant {
    pub ident: Ident,
    pub attrs: Attrs,
    pub name: Name,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Unit,
    Newtype,
    Tuple,
    Named,
}

pub struct Body {
    pub style: Style,
    /// The fields that are read.
    pub fields: Vec<Field>,
    /// The fields that are skipped, or too wrong to read.
    pub unread: Vec<Field>,
}

pub struct Field {
    pub member: Member,
    pub vis: Visibility,
    pub ty: Type,
    /// The type whose shape it has: its own, or that of `via_serde`.
    pub wire: Type,
    pub attrs: Attrs,
    pub name: Name,
    pub constraints: Constraints,
    /// Whether it has been reported, and is best not used further.
    pub broken: bool,
}

pub enum Tagging {
    External,
    Internal(Name),
    Adjacent(Name, Name),
    Untagged,
}

impl<'a> Item<'a> {
    pub fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let place = if matches!(input.data, Data::Enum(_)) { Place::Enum } else { Place::Struct };
        let attrs = Attrs::parse(&input.attrs, place, errors);
        let all = case(&attrs, "rename_all", errors);
        let form = match (attrs.ty("try_from").or(attrs.ty("from")), &input.data) {
            (Some(source), _) => Form::Converted(Body::of_source(source)),
            (_, Data::Struct(data)) => {
                let mut body = Body::parse(&data.fields, all, errors);
                if attrs.has("transparent") {
                    body.make_transparent();
                }
                Form::Struct(body)
            }
            (_, Data::Enum(data)) => {
                let fields = case(&attrs, "rename_all_fields", errors);
                Form::Enum(
                    data.variants
                        .iter()
                        .filter_map(|variant| Variant::parse(variant, all, fields, errors))
                        .collect(),
                )
            }
            (_, Data::Union(_)) => Form::Enum(Vec::new()),
        };
        Self {
            input,
            name: Name::settle(&input.ident, &attrs, str::to_owned),
            strict_for: dialects(&attrs, errors),
            attrs,
            form,
        }
    }

    pub fn tagging(&self) -> Tagging {
        match (self.attrs.text("tag").map(Name::from), self.attrs.text("content").map(Name::from)) {
            (Some(tag), Some(content)) => Tagging::Adjacent(tag, content),
            (Some(tag), None) => Tagging::Internal(tag),
            _ if self.attrs.has("untagged") => Tagging::Untagged,
            _ => Tagging::External,
        }
    }

    /// Each body, with its variant if this is an enum.
    pub fn bodies(&self) -> Vec<(Option<&Variant>, &Body)> {
        match &self.form {
            Form::Struct(body) | Form::Converted(body) => vec![(None, body)],
            Form::Enum(variants) => {
                variants.iter().map(|variant| (Some(variant), &variant.body)).collect()
            }
        }
    }

    /// The fields that are read, of all variants.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.bodies().into_iter().flat_map(|(_, body)| &body.fields)
    }

    pub fn has_default(&self, field: &Field) -> bool {
        !field.is_flattened()
            && (field.attrs.has("default") || (self.attrs.has("default") && field.is_named()))
    }
}

fn dialects(attrs: &Attrs, errors: &mut Errors) -> Vec<Ident> {
    const DIALECTS: [&str; 4] = ["OpenAi", "Azure", "Anthropic", "Gemini"];
    let Some(Entry { value: Value::Names(providers), .. }) = attrs.get("strict_for") else {
        return Vec::new();
    };
    let dialect = |provider: &Ident| {
        let found = DIALECTS.iter().find(|dialect| *provider == dialect.to_lowercase());
        if found.is_none() {
            let names = DIALECTS.map(str::to_lowercase);
            let advice = suggest(&provider.to_string(), &names.each_ref().map(String::as_str));
            errors.at(provider, format!("unknown provider `{provider}`; {advice}"));
        }
        found.map(|dialect| Ident::new(dialect, provider.span()))
    };
    providers.iter().filter_map(dialect).collect()
}

fn case(attrs: &Attrs, key: &'static str, errors: &mut Errors) -> Option<Case> {
    errors.keep(Case::parse(attrs.text(key)?))
}

impl Name {
    fn settle(ident: &Ident, attrs: &Attrs, recase: impl Fn(&str) -> String) -> Self {
        let own = || Self { text: recase(&ident.unraw().to_string()), span: ident.span() };
        attrs.text("rename").map_or_else(own, Self::from)
    }

    /// The aliases in `attrs`, without repeats of this name or of one another.
    pub fn aliases(&self, attrs: &Attrs) -> Vec<Self> {
        let mut aliases: Vec<Self> = Vec::new();
        for alias in attrs.all("alias").filter_map(Entry::text).map(Self::from) {
            if alias.text != self.text && aliases.iter().all(|other| other.text != alias.text) {
                aliases.push(alias);
            }
        }
        aliases
    }
}

impl From<&LitStr> for Name {
    fn from(text: &LitStr) -> Self {
        Self { text: text.value(), span: text.span() }
    }
}

impl Variant {
    fn parse(
        variant: &syn::Variant,
        all: Option<Case>,
        fields: Option<Case>,
        errors: &mut Errors,
    ) -> Option<Self> {
        let attrs = Attrs::parse(&variant.attrs, Place::Variant, errors);
        if attrs.has("skip") {
            return None;
        }
        let name = Name::settle(&variant.ident, &attrs, |name| {
            all.map_or(name.into(), |case| case.variant(name))
        });
        let mut body =
            Body::parse(&variant.fields, case(&attrs, "rename_all", errors).or(fields), errors);
        if body.style == Style::Newtype && body.fields.is_empty() {
            body.style = Style::Unit;
        }
        Some(Self { ident: variant.ident.clone(), attrs, name, body })
    }
}

impl Body {
    fn parse(fields: &syn::Fields, case: Option<Case>, errors: &mut Errors) -> Self {
        let style = match fields {
            syn::Fields::Unit => Style::Unit,
            syn::Fields::Named(_) => Style::Named,
            syn::Fields::Unnamed(_) if fields.len() == 1 => Style::Newtype,
            syn::Fields::Unnamed(_) => Style::Tuple,
        };
        let all = fields
            .iter()
            .zip(fields.members())
            .map(|(field, member)| Field::parse(field, member, case, errors));
        let (unread, fields) = all.partition(|field| field.broken || field.attrs.has("skip"));
        Self { style, fields, unread }
    }

    fn of_source(source: &Type) -> Self {
        let field = Field {
            member: 0.into(),
            vis: parse_quote!(pub),
            ty: source.clone(),
            wire: source.clone(),
            attrs: Attrs::default(),
            name: Name { text: String::new(), span: source.span() },
            constraints: Constraints::default(),
            broken: false,
        };
        Self { style: Style::Newtype, fields: vec![field], unread: Vec::new() }
    }

    /// As in serde, markers and fields with a default stand aside for the one that is read.
    fn make_transparent(&mut self) {
        if self.fields.len() > 1 {
            let stands_aside = |field: &mut Field| {
                is_named(&field.ty, "PhantomData") || field.attrs.has("default")
            };
            self.unread.extend(self.fields.extract_if(.., stands_aside));
        }
        if let [field] = &mut self.fields[..] {
            field.name.text.clear();
            self.style = Style::Newtype;
        }
    }

    /// The field of a newtype.
    pub fn only(&self) -> Option<&Field> {
        self.fields.first().filter(|_| self.style == Style::Newtype)
    }

    pub fn is_broken(&self) -> bool {
        self.unread.iter().any(|field| field.broken)
    }
}

impl Field {
    fn parse(field: &syn::Field, member: Member, case: Option<Case>, errors: &mut Errors) -> Self {
        let attrs = Attrs::parse(&field.attrs, Place::Field, errors);
        let name = match &field.ident {
            Some(ident) => Name::settle(ident, &attrs, |name| {
                case.map_or(name.into(), |case| case.field(name))
            }),
            None => Name { text: String::new(), span: Span::call_site() },
        };
        let wire = match attrs.ty("via_serde") {
            Some(wire) if option_of(&field.ty).is_some() && option_of(wire).is_none() => {
                parse_quote!(__llm::Option<#wire>)
            }
            Some(wire) => wire.clone(),
            None => field.ty.clone(),
        };
        let before = errors.count();
        readable::check(field, &attrs, errors);
        let broken = attrs.garbled || errors.count() > before;
        let constraints = Constraints::parse(&attrs, errors);
        Self {
            member,
            vis: field.vis.clone(),
            ty: field.ty.clone(),
            wire,
            attrs,
            name,
            constraints,
            broken,
        }
    }

    /// The type whose shape it has, less an outer `Option`.
    pub fn present(&self) -> &Type {
        option_of(&self.wire).unwrap_or(&self.wire)
    }

    pub fn is_named(&self) -> bool {
        matches!(self.member, Member::Named(_))
    }

    pub fn is_flattened(&self) -> bool {
        self.is_named() && self.attrs.has("flatten")
    }

    /// Its literal `default`s or `example`s.
    pub fn literals(&self, key: &'static str) -> Vec<Literal> {
        let is_text = is_named(self.present(), "String");
        self.attrs.literals(key, !is_text && key == "example")
    }
}
