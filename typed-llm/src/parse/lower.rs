//! Builds the [`Plan`] of a derived type, once.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use super::names::Names;
use super::plan::{Field, Form, Id, Plan, Record, Tagging, Union, Unknown, Variant};
use crate::output::LlmOutput;
use crate::rules::{Length, Rules};
use crate::shape::{self, Body, Check, Kind, PerType, Shape};

impl Plan {
    pub fn of<T: LlmOutput>() -> Arc<Self> {
        cached(TypeId::of::<T>(), T::SHAPE)
    }
}

fn cached(id: TypeId, shape: &Shape) -> Arc<Plan> {
    static PLANS: PerType<Arc<Plan>> = PerType::new();
    let lower = || {
        let mut lowering = Lowering::default();
        let root = lowering.shape(shape, &Rules::NONE);
        let name = name_of(shape).to_owned();
        Arc::new(Plan { forms: lowering.forms, root, name, final_check: None, shortcut: None })
    };
    PLANS.get_or_make(id, lower).clone()
}

fn name_of(shape: &Shape) -> &'static str {
    match (shape.name, shape.kind) {
        (Some(name), _) => name.text,
        (None, Kind::Optional(inner)) => name_of(inner()),
        _ => "",
    }
}

#[derive(Default)]
struct Lowering {
    forms: Vec<Form>,
    named: HashMap<TypeId, Id>,
}

impl Lowering {
    fn add(&mut self, form: Form) -> Id {
        self.forms.push(form);
        self.forms.len() - 1
    }

    fn checked(&mut self, form: Form, check: Option<Check>) -> Form {
        match check {
            Some(check) => Form::Checked(self.add(form), check),
            None => form,
        }
    }

    fn shape(&mut self, shape: &Shape, rules: &Rules) -> Id {
        let type_id = shape.name.map(|name| (name.id)());
        if let Some(&id) = type_id.and_then(|type_id| self.named.get(&type_id)) {
            return id;
        }
        // The place is taken first, so that the type can refer to itself.
        let id = self.add(Form::Null);
        self.named.extend(type_id.map(|type_id| (type_id, id)));
        let form = self.kind(shape.kind, rules);
        self.forms[id] = self.checked(form, shape.check);
        id
    }

    fn kind(&mut self, kind: Kind, rules: &Rules) -> Form {
        let (range, length) = (rules.range, rules.length);
        let exactly = |count| Length { min: count, max: count };
        match kind {
            Kind::Any => Form::Any,
            Kind::Null => Form::Null,
            Kind::Bool => Form::Bool,
            Kind::Integer(bounds) => Form::Integer { bounds, range },
            Kind::F32 => Form::Float { single: true, range },
            Kind::F64 => Form::Float { single: false, range },
            Kind::Decimal => Form::Decimal { range },
            Kind::Char => {
                Form::Text { rules: Rules { length: exactly(1), ..*rules }, syntax: None }
            }
            Kind::Text => Form::Text { rules: *rules, syntax: None },
            Kind::Formatted(syntax) => Form::Text { rules: *rules, syntax: Some(syntax) },
            Kind::Optional(inner) => Form::Optional(self.shape(inner(), rules)),
            Kind::List { item, exactly: count, unique } => Form::List {
                item: self.shape(item(), rules.items()),
                length: count.map_or(length, exactly),
                unique,
            },
            Kind::Map { key, value } => Form::Map {
                key: self.shape(key(), &Rules::NONE),
                value: self.shape(value(), rules.items()),
                length,
            },
            Kind::Struct { body, tag: None } => self.body(body).unwrap_or(Form::Null),
            Kind::Struct { body, tag: Some((tag, name)) } => {
                let variant =
                    shape::Variant { name, aliases: &[], description: "", examples: &[], body };
                self.union(shape::Tagging::Internal { tag }, &[variant])
            }
            Kind::Enum { tagging, variants } => self.union(tagging, variants),
        }
    }

    fn field(&mut self, field: &shape::Field) -> Id {
        let id = self.shape((field.shape)(), field.rules);
        field.check.map_or(id, |check| self.add(Form::Checked(id, check)))
    }

    fn body(&mut self, body: Body) -> Option<Form> {
        Some(match body {
            Body::Unit => return None,
            Body::Newtype(field) => Form::Newtype(self.field(field)),
            Body::Tuple(fields) => {
                Form::Tuple(fields.iter().map(|field| self.field(field)).collect())
            }
            Body::Named { fields, deny_unknown } => Form::Record(Record {
                names: names(
                    fields
                        .iter()
                        .map(|field| (!field.flatten).then_some((field.name, field.aliases))),
                ),
                fields: (fields.iter())
                    .map(|field| Field {
                        name: field.name.to_owned(),
                        form: self.field(field),
                        has_default: field.has_default,
                        flatten: field.flatten,
                    })
                    .collect(),
                unknown: if deny_unknown { Unknown::Deny } else { Unknown::Ignore },
            }),
        })
    }

    fn union(&mut self, tagging: shape::Tagging, variants: &[shape::Variant]) -> Form {
        Form::Union(Union {
            tagging: match tagging {
                shape::Tagging::External => Tagging::External,
                shape::Tagging::Internal { tag } => Tagging::Internal { tag: Names::one(tag) },
                shape::Tagging::Adjacent { tag, content } => {
                    Tagging::Adjacent { tag: Names::one(tag), content: Names::one(content) }
                }
                shape::Tagging::Untagged => Tagging::Untagged,
            },
            names: names(variants.iter().map(|variant| Some((variant.name, variant.aliases)))),
            variants: (variants.iter())
                .map(|variant| Variant {
                    name: variant.name.to_owned(),
                    body: self.body(variant.body).map(|form| self.add(form)),
                })
                .collect(),
        })
    }
}

fn names(named: impl Iterator<Item = Option<(&'static str, &'static [&'static str])>>) -> Names {
    Names::new(named.enumerate().flat_map(|(index, named)| {
        let spellings = named
            .into_iter()
            .flat_map(|(name, aliases)| [name].into_iter().chain(aliases.iter().copied()));
        spellings.map(move |name| (name, index))
    }))
}
