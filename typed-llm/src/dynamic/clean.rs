//! Reads a reply that is clean JSON in one pass, and gives up wherever the lenient reader might
//! repair or refuse. Constraints are left to the validator.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::parse::names::Match;
use crate::parse::plan::{Form, Id, Plan, Record, Tagging, Union, Unknown};
use crate::schema::keywords::Object;

/// A longer reply is left to the parser, which has the limit on size.
const MAX_SIZE: usize = 4 << 20;

/// Room is made ahead for this many members, since a record may have thousands that are absent.
const FEW: usize = 28;

/// A float of this size may be an integer that has been rounded.
const MAX_FLOAT: f64 = i64::MAX as f64;

pub(super) fn read(plan: &Plan, reply: &str) -> Option<Value> {
    if reply.len() > MAX_SIZE || !reply.trim_ascii_start().starts_with(['{', '[']) {
        return None;
    }
    let mut json = serde_json::Deserializer::from_str(reply);
    let root = Expected { plan, id: Some(plan.root), is_root: true };
    root.deserialize(&mut json).ok().filter(|_| json.end().is_ok())
}

fn give_up<T, E: Error>() -> Result<T, E> {
    Err(E::custom("not clean"))
}

#[derive(Clone, Copy)]
struct Expected<'a> {
    plan: &'a Plan,
    /// `None` for any JSON.
    id: Option<Id>,
    /// There a key of no field may be a wrapper around the answer.
    is_root: bool,
}

impl<'a> Expected<'a> {
    fn part(self, id: Option<Id>) -> Self {
        Self { id, is_root: false, ..self }
    }

    fn scalar<E: Error>(
        self,
        value: impl Into<Value>,
        test: impl Fn(&Form) -> bool,
    ) -> Result<Value, E> {
        let test = |form: &Form| matches!(form, Form::Any) || test(form);
        let fits = self.id.is_none_or(|id| test(&self.plan[id]) || self.plan.may_be(id, &test));
        if fits { Ok(value.into()) } else { give_up() }
    }

    /// The one form that a list or an object here can have; `takes` says which kind it is.
    fn container(self, takes: fn(&Plan, Id) -> bool) -> &'a Form {
        let form = self.id.map_or(&Form::Any, |id| self.plan.core(id));
        if let Form::Union(union @ Union { tagging: Tagging::Untagged, .. }) = form {
            let bodies = union.variants.iter().filter_map(|variant| variant.body);
            let mut fitting = bodies.filter(|&body| takes(self.plan, body));
            if let (Some(only), None, false) = (fitting.next(), fitting.next(), self.is_root) {
                return self.plan.core(only);
            }
        }
        form
    }

    /// `tag` is the member that chose this record, if any did.
    fn record<'de, A: MapAccess<'de>>(
        self,
        record: &Record,
        tag: Option<(&str, &str)>,
        mut map: A,
    ) -> Result<Object, A::Error> {
        let mut object =
            Object::with_capacity(FEW.min(record.fields.len() + usize::from(tag.is_some())));
        object.extend(tag.map(|(key, name)| (key.to_owned(), name.into())));
        // The position after the last field that was met.
        let mut next = 0;
        while let Some(key) = map.next_key_seed(Text)? {
            let is_next = record.fields.get(next).is_some_and(|field| field.name == key);
            let found = if is_next { Match::Exact(next) } else { record.names.find(&key) };
            let form = match (found, record.unknown) {
                (Match::Exact(index), _) => {
                    next = index + 1;
                    record.fields[index].form
                }
                (Match::None, Unknown::Keep(form))
                    if !self.is_root && tag.is_none() && next > 0 =>
                {
                    form
                }
                _ => return give_up(),
            };
            self.member(&mut object, key, Some(form), &mut map)?;
        }
        Ok(object)
    }

    fn tagged<'de, A: MapAccess<'de>>(
        self,
        union: &Union,
        tag: &str,
        mut map: A,
    ) -> Result<Object, A::Error> {
        if map.next_key_seed(Text)?.as_deref() != Some(tag) {
            return give_up();
        }
        let name = map.next_value_seed(Text)?;
        let Match::Exact(index) = union.names.find(&name) else { return give_up() };
        match union.variants[index].body.map(|id| &self.plan[id]) {
            Some(Form::Record(record)) => self.record(record, Some((tag, &name)), map),
            _ => give_up(),
        }
    }

    fn entries<'de, A: MapAccess<'de>>(
        self,
        values: Option<Id>,
        mut map: A,
    ) -> Result<Object, A::Error> {
        let mut object = Object::new();
        while let Some(key) = map.next_key_seed(Text)? {
            self.member(&mut object, key, values, &mut map)?;
        }
        Ok(object)
    }

    fn member<'de, A: MapAccess<'de>>(
        self,
        object: &mut Object,
        key: Cow<'_, str>,
        form: Option<Id>,
        map: &mut A,
    ) -> Result<(), A::Error> {
        // With its feature `arbitrary_precision`, serde_json passes a number as such a member.
        if key.starts_with("$serde_json::") {
            return give_up();
        }
        let value = map.next_value_seed(self.part(form))?;
        object.insert(key.into_owned(), value).map_or(Ok(()), |_| give_up())
    }
}

impl<'de> DeserializeSeed<'de> for Expected<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Expected<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("clean JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        let takes_null =
            |id| self.plan.layers(id).any(|form| matches!(form, Form::Optional(_) | Form::Any));
        if self.id.is_none_or(takes_null) { Ok(Value::Null) } else { give_up() }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        self.scalar(value, |form| matches!(form, Form::Bool))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        self.scalar(value, |form| matches!(form, Form::Integer { .. } | Form::Float { .. }))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        self.scalar(value, |form| matches!(form, Form::Integer { .. } | Form::Float { .. }))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        if value.abs() >= MAX_FLOAT {
            return give_up();
        }
        self.scalar(value, |form| matches!(form, Form::Float { .. }))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.scalar(text, |form| {
            matches!(
                form,
                Form::Text { .. } | Form::Union(Union { tagging: Tagging::External, .. })
            )
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let (first, rest) = match self.container(Plan::takes_array) {
            Form::Any => (&[][..], None),
            Form::List { item, .. } => (&[][..], Some(*item)),
            Form::Tuple(items) => (&items[..], None),
            _ => return give_up(),
        };
        let mut items = Vec::new();
        while let Some(item) =
            list.next_element_seed(self.part(first.get(items.len()).copied().or(rest)))?
        {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        let object = match self.container(Plan::takes_object) {
            Form::Record(record) => self.record(record, None, map),
            Form::Union(union @ Union { tagging: Tagging::Internal { tag }, .. }) => {
                self.tagged(union, tag.name(0), map)
            }
            Form::Any if !self.is_root => self.entries(None, map),
            &Form::Map { value, .. } if !self.is_root => self.entries(Some(value), map),
            _ => give_up(),
        };
        object.map(Value::Object)
    }
}

/// A string that is copied only if it has escapes.
struct Text;

impl<'de> DeserializeSeed<'de> for Text {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }
}
