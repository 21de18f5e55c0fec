//! Builds the lenient reader's plan from a schema. It need only say how to read a value: what it
//! leaves out, the final check enforces.

use std::collections::{HashMap, HashSet};
use std::ops::Bound;

use serde_json::Value;

use crate::parse::names::Names;
use crate::parse::plan::{
    Field, FinalCheck, Form, Id, Plan, Record, Shortcut, Tagging, Union, Unknown, Variant,
};
use crate::rules::{Length, Number, Range, Rules};
use crate::schema::document::Document;
use crate::schema::keywords::{is_map, is_tuple, members, properties, referent, required, types};
use crate::shape::Integer;

/// The integers that a `serde_json::Value` holds exactly.
const EXACT: Integer = Integer { min: i64::MIN as i128, max: u64::MAX as u128, nonzero: false };

/// A tuple that may stop short is a union of its lengths, while those are few.
const MAX_TUPLE_LENGTHS: usize = 32;

pub(super) fn plan(
    document: &Document,
    title: &str,
    final_check: FinalCheck,
    shortcut: Shortcut,
) -> Plan {
    // The first forms are the definitions', in order, so that anything can refer to them.
    let forms = document.defs.iter().map(|_| Form::Any).collect();
    let mut lowering = Lowering {
        document,
        forms,
        positions: document.defs.keys().map(String::as_str).zip(0..).collect(),
        bodies: HashMap::new(),
        pending: Vec::new(),
    };
    for (id, definition) in document.defs.values().enumerate() {
        lowering.forms[id] = lowering.form(definition);
    }
    let root = lowering.schema(&document.root);
    while let Some((id, schema, tag)) = lowering.pending.pop() {
        lowering.forms[id] = lowering.record(schema, Some(tag));
    }
    Plan {
        forms: lowering.forms,
        root,
        name: title.to_owned(),
        final_check: Some(final_check),
        shortcut: Some(shortcut),
    }
}

struct Lowering<'a> {
    document: &'a Document,
    forms: Vec<Form>,
    positions: HashMap<&'a str, Id>,
    /// The records that lack their tag, by the schema's address.
    bodies: HashMap<(*const Value, &'a str), Id>,
    pending: Vec<(Id, &'a Value, &'a str)>,
}

impl<'a> Lowering<'a> {
    fn add(&mut self, form: Form) -> Id {
        self.forms.push(form);
        self.forms.len() - 1
    }

    fn definition(&self, schema: &Value) -> Option<Id> {
        self.positions.get(referent(schema)?).copied()
    }

    fn schema(&mut self, schema: &'a Value) -> Id {
        self.definition(schema).unwrap_or_else(|| {
            let form = self.form(schema);
            self.add(form)
        })
    }

    fn form(&mut self, schema: &'a Value) -> Form {
        if let Some(id) = self.definition(schema) {
            return Form::Newtype(id);
        }
        let (form, takes_null) = match schema["anyOf"].as_array() {
            Some(all) => {
                let forms: Vec<_> = all.iter().filter(|form| form["type"] != "null").collect();
                if let ([only], true) = (&forms[..], all.len() > 1) {
                    return Form::Optional(self.schema(only));
                }
                (self.union(&forms), forms.len() < all.len())
            }
            None => {
                let all = types(schema);
                let names: Vec<_> = all.iter().filter(|name| **name != "null").collect();
                let form = match names[..] {
                    // `Any` reads a `null` as it is.
                    [] => return Form::Any,
                    [name] => self.typed(schema, name),
                    _ => {
                        let mut variant = |name: &&&str| {
                            let form = self.typed(schema, name);
                            (name.to_string(), Some(self.add(form)))
                        };
                        union(Tagging::Untagged, names.iter().map(&mut variant).collect())
                    }
                };
                (form, names.len() < all.len())
            }
        };
        if takes_null { Form::Optional(self.add(form)) } else { form }
    }

    fn typed(&mut self, schema: &'a Value, name: &str) -> Form {
        match name {
            "boolean" => Form::Bool,
            "integer" => Form::Integer { bounds: EXACT, range: range(schema) },
            "number" => Form::Float { single: false, range: range(schema) },
            "string" => match schema["enum"]
                .as_array()
                .map(Vec::as_slice)
                .or(schema.get("const").map(std::slice::from_ref))
            {
                Some(values) => names_only(values.iter().filter_map(Value::as_str)),
                None => Form::Text {
                    rules: Rules { length: length(schema, "Length"), ..Rules::NONE },
                    syntax: None,
                },
            },
            "array" => self.array(schema),
            _ if schema.get("patternProperties").is_some() || !is_map(schema) => {
                self.record(schema, None)
            }
            _ => {
                let key = match self.document.resolve(&schema["propertyNames"]) {
                    keys if keys["enum"].is_array() => self.typed(keys, "string"),
                    _ => self.typed(&Value::Null, "string"),
                };
                Form::Map {
                    key: self.add(key),
                    value: self.schema(&schema["additionalProperties"]),
                    length: length(schema, "Properties"),
                }
            }
        }
    }

    fn array(&mut self, schema: &'a Value) -> Form {
        let (length, unique) = (length(schema, "Items"), schema["uniqueItems"] == true);
        let Some(items) = schema["prefixItems"].as_array() else {
            return Form::List { item: self.schema(&schema["items"]), length, unique };
        };
        let may_be_short = items.len().saturating_sub(length.min);
        if !is_tuple(schema) || may_be_short > MAX_TUPLE_LENGTHS {
            return Form::List { item: self.add(Form::Any), length, unique };
        }
        let items: Vec<_> = items.iter().map(|item| self.schema(item)).collect();
        if may_be_short == 0 {
            return Form::Tuple(items);
        }
        let tuple = |count| {
            (format!("{count} items"), Some(self.add(Form::Tuple(items[..count].to_vec()))))
        };
        union(Tagging::Untagged, (length.min..=items.len()).rev().map(tuple).collect())
    }

    fn record(&mut self, schema: &'a Value, tag: Option<&str>) -> Form {
        let mut fields = Vec::new();
        for (name, property, is_required) in
            members(schema).filter(|(name, ..)| Some(name.as_str()) != tag)
        {
            let form = self.schema(property);
            fields.push(Field {
                name: name.clone(),
                form,
                has_default: !is_required,
                flatten: false,
            });
        }
        let unknown = match &schema["additionalProperties"] {
            _ if schema.get("patternProperties").is_some() => Unknown::Keep(self.add(Form::Any)),
            Value::Bool(false) => Unknown::Ignore,
            others => Unknown::Keep(self.schema(others)),
        };
        let names = Names::new(fields.iter().map(|field| field.name.as_str()).zip(0..));
        Form::Record(Record { fields, names, unknown })
    }

    fn union(&mut self, forms: &[&'a Value]) -> Form {
        let document = self.document;
        let resolved: Vec<_> = forms.iter().map(|form| document.resolve(form)).collect();
        if let Some(names) =
            resolved.iter().map(|form| form["const"].as_str()).collect::<Option<Vec<_>>>()
        {
            return if names.is_empty() { Form::Any } else { names_only(names.into_iter()) };
        }
        // A key that every form requires, each with a constant of its own.
        let tag_values = |key: &str| {
            let value = |form: &&Value| {
                let is_tag =
                    form["type"] == "object" && required(form).any(|required| required == key);
                document.resolve(&form["properties"][key])["const"]
                    .as_str()
                    .filter(|_| is_tag)
                    .map(str::to_owned)
            };
            let values: Vec<_> = resolved.iter().map(value).collect::<Option<_>>()?;
            (values.iter().collect::<HashSet<_>>().len() == values.len()).then_some(values)
        };
        let tag = resolved
            .first()
            .into_iter()
            .flat_map(|form| properties(form))
            .find_map(|(key, _)| Some((key, tag_values(key)?)));
        let Some((tag, values)) = tag else {
            let name = |index: usize| {
                referent(forms[index])
                    .map_or_else(|| format!("option {}", index + 1), str::to_owned)
            };
            let variants = forms
                .iter()
                .enumerate()
                .map(|(index, form)| (name(index), Some(self.schema(form))));
            return union(Tagging::Untagged, variants.collect());
        };
        let mut variants = Vec::new();
        for (form, name) in resolved.iter().zip(values) {
            let body = self.tagged_body(form, tag);
            variants.push((name, Some(body)));
        }
        union(Tagging::Internal { tag: Names::one(tag) }, variants)
    }

    /// The record without its tag. A definition may hold the union that holds it, so it is built later, once.
    fn tagged_body(&mut self, form: &'a Value, tag: &'a str) -> Id {
        *self.bodies.entry((std::ptr::from_ref(form), tag)).or_insert_with(|| {
            self.pending.push((self.forms.len(), form, tag));
            self.forms.push(Form::Any);
            self.forms.len() - 1
        })
    }
}

fn union(tagging: Tagging, variants: Vec<(String, Option<Id>)>) -> Form {
    let names = Names::new(variants.iter().map(|(name, _)| name.as_str()).zip(0..));
    Form::Union(Union {
        tagging,
        names,
        variants: variants.into_iter().map(|(name, body)| Variant { name, body }).collect(),
    })
}

fn names_only<'a>(names: impl Iterator<Item = &'a str>) -> Form {
    let mut seen = HashSet::new();
    union(
        Tagging::External,
        names.filter(|name| seen.insert(*name)).map(|name| (name.to_owned(), None)).collect(),
    )
}

fn length(schema: &Value, what: &str) -> Length {
    let count = |bound: &str| {
        schema[format!("{bound}{what}")].as_u64().and_then(|count| count.try_into().ok())
    };
    Length { min: count("min").unwrap_or(0), max: count("max").unwrap_or(usize::MAX) }
}

fn range(schema: &Value) -> Range {
    let number = |keyword: &str| {
        let number = schema[keyword].as_number()?;
        number.as_i128().map(Number::Int).or(number.as_f64().map(Number::Float))
    };
    let bound = |closed, open| {
        number(open)
            .map(Bound::Excluded)
            .or(number(closed).map(Bound::Included))
            .unwrap_or(Bound::Unbounded)
    };
    Range { min: bound("minimum", "exclusiveMinimum"), max: bound("maximum", "exclusiveMaximum") }
}
