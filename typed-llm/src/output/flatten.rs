//! `flatten` for the strict reader: the keys that a struct does not know are read again as the
//! objects of its flattened fields.

use std::borrow::Cow;

use super::{Cursor, Key, LlmOutput, Reader};
use crate::shape::{Body, Kind, Shape, Tagging};

/// Types are flattened into one another no deeper than this, unless they flatten themselves.
const MAX_NESTING: usize = 16;

/// The members that belong to flattened fields: each one's key, and its whole text.
#[derive(Debug, Default)]
pub struct Rest<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl Rest<'_> {
    /// Fails if no flattened field took some member.
    pub fn end(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }
}

impl<'a> Reader<'a> {
    /// As [`field`](Self::field), but an unknown key's member goes to `rest`.
    pub fn field_or_rest(
        &mut self,
        keys: &[Key],
        cursor: &mut Cursor,
        rest: &mut Rest<'a>,
    ) -> Option<usize> {
        while self.next_member(cursor)? {
            let start = self.at;
            let name = self.any_key()?;
            if let Some(key) = keys.iter().find(|key| key.name == name) {
                return self.mark(cursor, key.index);
            }
            self.skip_value()?;
            rest.0.push((name, self.text.get(start..self.at)?));
        }
        Some(Self::END)
    }

    /// Takes the members of `rest` that are `T`'s, and has `read` read them as one object. Call it
    /// after the object has closed: for the other flattened fields in order, then for a map.
    ///
    /// `T` is the type whose shape the field has. Where it is an `Option` and takes no member,
    /// `read` gets `null`.
    pub fn flattened<T: LlmOutput, V>(
        &mut self,
        rest: &mut Rest<'a>,
        read: impl FnOnce(&mut Reader<'_>) -> Option<V>,
    ) -> Option<V> {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (key, member) in rest.0.drain(..) {
            if claims(T::SHAPE, &key, 0) { own.push(member) } else { others.push((key, member)) }
        }
        rest.0 = others;
        let is_none = own.is_empty() && T::absent().is_some();
        self.read_other(
            &if is_none { "null".to_owned() } else { format!("{{{}}}", own.join(",")) },
            read,
        )
    }

    /// Reads the object that starts here, if one does, and gives it without the tags already read.
    pub(super) fn object_without_tags(&mut self) -> Option<String> {
        let mut cursor = self.object()?;
        let mut rest = Rest::default();
        self.field_or_rest(&[], &mut cursor, &mut rest)?;
        let members: Vec<&str> = rest.0.iter().map(|(_, member)| *member).collect();
        Some(format!("{{{}}}", members.join(",")))
    }
}

fn claims(shape: &Shape, key: &str, nesting: usize) -> bool {
    let in_body = |body: &Body| match body {
        Body::Unit | Body::Tuple(_) => false,
        Body::Newtype(field) => claims((field.shape)(), key, nesting + 1),
        Body::Named { fields, .. } => fields.iter().any(|field| match field.flatten {
            true => claims((field.shape)(), key, nesting + 1),
            false => field.name == key || field.aliases.contains(&key),
        }),
    };
    nesting < MAX_NESTING
        && match &shape.kind {
            Kind::Any | Kind::Map { .. } => true,
            Kind::Optional(inner) => claims(inner(), key, nesting + 1),
            Kind::Struct { body, tag } => tag.is_some_and(|(tag, _)| tag == key) || in_body(body),
            Kind::Enum { tagging, variants } => match *tagging {
                Tagging::External => variants
                    .iter()
                    .any(|variant| variant.name == key || variant.aliases.contains(&key)),
                Tagging::Adjacent { tag, content } => tag == key || content == key,
                Tagging::Internal { tag } if tag == key => true,
                Tagging::Internal { .. } | Tagging::Untagged => {
                    variants.iter().any(|variant| in_body(&variant.body))
                }
            },
            _ => false,
        }
}
