//! Reads a reply that is clean JSON in one pass, and gives up wherever the lenient reader might
//! repair or refuse. Constraints are left to the validator.

use std::borrow::Cow;

use serde_json::Value;

use crate::output::{LlmOutput, Reader};
use crate::parse::names::Match;
use crate::parse::plan::{Form, Id, Plan, Record, Tagging, Union, Unknown};
use crate::rules::Rules;
use crate::schema::keywords::Object;

/// Room is made ahead for this many members, since a record may have thousands that are absent.
const FEW: usize = 28;

pub(super) fn read(plan: &Plan, reader: &mut Reader<'_>) -> Option<Value> {
    let root = Expected { plan, id: plan.root, is_root: true };
    matches!(reader.peek()?, b'{' | b'[').then(|| root.value(reader))?
}

#[derive(Clone, Copy)]
struct Expected<'a> {
    plan: &'a Plan,
    id: Id,
    /// There a key of no field may be a wrapper around the answer.
    is_root: bool,
}

impl<'a> Expected<'a> {
    fn part(self, id: Id) -> Self {
        Self { id, is_root: false, ..self }
    }

    fn value(self, reader: &mut Reader<'_>) -> Option<Value> {
        let form = match reader.peek()? {
            b'{' => self.container(Plan::takes_object),
            b'[' => self.container(Plan::takes_array),
            _ => return Value::read(reader, &Rules::NONE).filter(|scalar| self.takes(scalar)),
        };
        let object = match form {
            Form::Any if !self.is_root => return Value::read(reader, &Rules::NONE),
            Form::List { item, .. } => return self.items(reader, |_| Some(*item)),
            Form::Tuple(items) => return self.items(reader, |index| items.get(index).copied()),
            Form::Record(record) => {
                reader.open(b'{')?;
                self.record(reader, record, None)
            }
            Form::Union(union @ Union { tagging: Tagging::Internal { tag }, .. }) => {
                self.tagged(reader, union, tag.name(0))
            }
            Form::Map { value, .. } if !self.is_root => {
                reader.open(b'{')?;
                self.members(reader, Object::new(), |_| Some(*value))
            }
            _ => None,
        };
        object.map(Value::Object)
    }

    fn takes(self, scalar: &Value) -> bool {
        if scalar.is_null() {
            let mut layers = self.plan.layers(self.id);
            return layers.any(|form| matches!(form, Form::Optional(_) | Form::Any));
        }
        let fits = |form: &Form| match form {
            Form::Any => true,
            Form::Bool => scalar.is_boolean(),
            Form::Integer { .. } => scalar.is_u64() || scalar.is_i64(),
            Form::Float { .. } => scalar.is_number(),
            Form::Text { .. } | Form::Union(Union { tagging: Tagging::External, .. }) => {
                scalar.is_string()
            }
            _ => false,
        };
        fits(&self.plan[self.id]) || self.plan.may_be(self.id, &fits)
    }

    /// The one form that a list or an object here can have; `takes` says which kind it is.
    fn container(self, takes: fn(&Plan, Id) -> bool) -> &'a Form {
        let form = self.plan.core(self.id);
        if let Form::Union(union @ Union { tagging: Tagging::Untagged, .. }) = form {
            let bodies = union.variants.iter().filter_map(|variant| variant.body);
            let mut fitting = bodies.filter(|&body| takes(self.plan, body));
            if let (Some(only), None, false) = (fitting.next(), fitting.next(), self.is_root) {
                return self.plan.core(only);
            }
        }
        form
    }

    fn items(self, reader: &mut Reader<'_>, form: impl Fn(usize) -> Option<Id>) -> Option<Value> {
        reader.open(b'[')?;
        let mut items = Vec::new();
        while reader.next_part(b']', !items.is_empty())? {
            items.push(self.part(form(items.len())?).value(reader)?);
        }
        Some(Value::Array(items))
    }

    fn tagged(self, reader: &mut Reader<'_>, union: &Union, tag: &str) -> Option<Object> {
        reader.open(b'{')?;
        let key = reader.any_key().filter(|key| key == tag)?;
        let name = String::read(reader, &Rules::NONE)?;
        let Match::Exact(index) = union.names.find(&name) else { return None };
        let Form::Record(record) = &self.plan[union.variants[index].body?] else { return None };
        self.record(reader, record, Some((key, name)))
    }

    /// Reads the rest of an object. `tag` is the member that chose this record, if any did.
    fn record(
        self,
        reader: &mut Reader<'_>,
        record: &Record,
        tag: Option<(Cow<'_, str>, String)>,
    ) -> Option<Object> {
        let keeps_others = !self.is_root && tag.is_none();
        let mut object = Object::with_capacity(FEW.min(record.fields.len() + tag.iter().len()));
        object.extend(tag.map(|(key, name)| (key.into_owned(), name.into())));
        // The position after the last field that was met.
        let mut next = 0;
        self.members(reader, object, |key| {
            let is_next = record.fields.get(next).is_some_and(|field| field.name == key);
            let found = if is_next { Match::Exact(next) } else { record.names.find(key) };
            match (found, record.unknown) {
                (Match::Exact(index), _) => {
                    next = index + 1;
                    Some(record.fields[index].form)
                }
                (Match::None, Unknown::Keep(form)) if keeps_others && next > 0 => Some(form),
                _ => None,
            }
        })
    }

    fn members(
        self,
        reader: &mut Reader<'_>,
        mut object: Object,
        mut form: impl FnMut(&str) -> Option<Id>,
    ) -> Option<Object> {
        while reader.next_part(b'}', !object.is_empty())? {
            let key = reader.any_key()?;
            let value = self.part(form(&key)?).value(reader)?;
            if object.insert(key.into_owned(), value).is_some() {
                return None;
            }
        }
        Some(object)
    }
}
