//! Serialises a partial value in its type's wire form.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::output::{Builder, View};
use crate::parse::plan::{Form, Id, Plan, Tagging};

#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    plan: &'a Plan,
    id: Id,
    value: &'a dyn Builder,
}

impl<'a> Shown<'a> {
    pub fn root(plan: &'a Plan, value: &'a dyn Builder) -> Self {
        Self { plan, id: plan.root, value }
    }

    /// The same value under another form: an enum's partial holds its variant's fields itself.
    fn under(self, id: Id) -> Self {
        Self { id, ..self }
    }

    fn part(self, index: usize, id: Id) -> Option<Self> {
        Some(Self { id, value: self.value.part(index)?, ..self })
    }

    fn is_empty(self) -> bool {
        matches!(self.value.view(), View::Empty)
    }

    /// Writes the members of a value that is an object.
    fn members<M: SerializeMap>(self, map: &mut M) -> Result<(), M::Error> {
        match (&self.plan[self.id], self.value.view()) {
            (_, View::Json(json)) => json
                .as_object()
                .into_iter()
                .flatten()
                .try_for_each(|(key, value)| map.serialize_entry(key, value)),
            (Form::Optional(inner) | Form::Checked(inner, _), _) => self.under(*inner).members(map),
            (Form::Newtype(inner), _) => {
                self.part(0, *inner).map_or(Ok(()), |inner| inner.members(map))
            }
            (Form::Map { value, .. }, _) => (0..)
                .map_while(|index| self.value.key(index).zip(self.part(index, *value)))
                .try_for_each(|(key, value)| map.serialize_entry(key, &value)),
            (Form::Record(record), _) => {
                record.fields.iter().enumerate().try_for_each(|(index, field)| {
                    match self.part(index, field.form).filter(|part| !part.is_empty()) {
                        Some(part) if field.flatten => part.members(map),
                        Some(part) => map.serialize_entry(&field.name, &part),
                        None => Ok(()),
                    }
                })
            }
            (Form::Union(union), View::Variant(index)) => {
                let Some(variant) = union.variants.get(index) else { return Ok(()) };
                if let Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } = &union.tagging {
                    map.serialize_entry(tag.name(0), &variant.name)?;
                }
                match (&union.tagging, variant.body.map(|body| self.under(body))) {
                    (Tagging::External, body) => map.serialize_entry(&variant.name, &body),
                    (Tagging::Adjacent { content, .. }, Some(body)) => {
                        map.serialize_entry(content.name(0), &body)
                    }
                    (_, body) => body.map_or(Ok(()), |body| body.members(map)),
                }
            }
            _ => Ok(()),
        }
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variant = match self.value.view() {
            View::Empty => return serializer.serialize_none(),
            View::Text(text) => return serializer.serialize_str(text),
            View::Char(value) => return serializer.serialize_char(value),
            View::Bool(value) => return serializer.serialize_bool(value),
            View::F32(value) => return serializer.serialize_f32(value),
            View::F64(value) => return serializer.serialize_f64(value),
            View::Json(value) => return value.serialize(serializer),
            // Not every format has 128 bits.
            View::Signed(value) => match i64::try_from(value) {
                Ok(value) => return serializer.serialize_i64(value),
                Err(_) => return serializer.serialize_i128(value),
            },
            View::Unsigned(value) => match u64::try_from(value) {
                Ok(value) => return serializer.serialize_u64(value),
                Err(_) => return serializer.serialize_u128(value),
            },
            View::Parts => 0,
            View::Variant(index) => index,
        };
        match &self.plan[self.id] {
            Form::Optional(inner) | Form::Checked(inner, _) => {
                return self.under(*inner).serialize(serializer);
            }
            Form::Newtype(inner) => return self.part(0, *inner).serialize(serializer),
            Form::List { item, .. } => {
                return serializer.collect_seq(
                    (0..).map_while(|index| self.part(index, *item)).collect::<Vec<_>>(),
                );
            }
            Form::Tuple(items) => {
                return serializer.collect_seq(
                    items.iter().enumerate().map(|(index, &id)| self.part(index, id)),
                );
            }
            Form::Union(union) => match (&union.tagging, union.variants.get(variant)) {
                (Tagging::External, Some(unit)) if unit.body.is_none() => {
                    return serializer.serialize_str(&unit.name);
                }
                (Tagging::Untagged, variant) => {
                    return variant
                        .and_then(|v| v.body)
                        .map(|body| self.under(body))
                        .serialize(serializer);
                }
                _ => {}
            },
            Form::Map { .. } | Form::Record(_) => {}
            _ => return serializer.serialize_none(),
        }
        let mut map = serializer.serialize_map(None)?;
        self.members(&mut map)?;
        map.end()
    }
}
