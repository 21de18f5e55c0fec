//! The four forms of an enum, for the strict reader.
//!
//! Each takes the variants' names, then any aliases, and a function that reads the body of the
//! variant at an index.

use std::any::TypeId;
use std::slice;

use super::{Key, Reader};

impl Reader<'_> {
    /// Reads a string that names a variant, and gives the variant's index.
    #[inline]
    pub fn variant(&mut self, variants: &[Key]) -> Option<usize> {
        self.peek()?;
        Some(variants.get(self.name_among(variants)?)?.index)
    }

    /// Reads `"Unit"` or `{"Variant": body}`. The flag tells `body` whether there is one to read:
    /// a unit variant must fail if there is, and any other if there is not.
    #[inline]
    pub fn external<T>(
        &mut self,
        variants: &[Key],
        body: impl FnOnce(&mut Self, usize, bool) -> Option<T>,
    ) -> Option<T> {
        if !self.inside && self.peek()? == b'"' {
            let index = self.variant(variants)?;
            return body(self, index, false);
        }
        let mut cursor = self.object()?;
        let index = self.field(variants, &mut cursor).filter(|&index| index != Self::END)?;
        let value = body(self, index, true)?;
        (!self.next_member(&mut cursor)?).then_some(value)
    }

    /// Reads `{tag: "Variant", ...}`, or a tagged struct. `body` reads what seems to it an object
    /// without the tag; a unit variant calls [`empty_object`](Self::empty_object).
    #[inline]
    pub fn internal<T>(
        &mut self,
        tag: &Key,
        variants: &[Key],
        body: impl FnOnce(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let hidden = self.hidden.len();
        let index = self.find_tag(tag, variants)?;
        let value = body(self, index)?;
        self.hidden.truncate(hidden);
        Some(value)
    }

    /// Reads `{tag: "Variant", content: body}`, with the flag of [`external`](Self::external).
    #[inline]
    pub fn adjacent<T>(
        &mut self,
        tag: &Key,
        content: &Key,
        variants: &[Key],
        body: impl FnOnce(&mut Self, usize, bool) -> Option<T>,
    ) -> Option<T> {
        self.internal(tag, variants, |reader, index| {
            let mut cursor = reader.object()?;
            if reader.field(slice::from_ref(content), &mut cursor)? == Self::END {
                return body(reader, index, false);
            }
            let value = body(reader, index, true)?;
            (!reader.next_member(&mut cursor)?).then_some(value)
        })
    }

    /// Reads the first of `count` variants that fits. A unit variant calls [`null`](Self::null).
    pub fn untagged<T: 'static>(
        &mut self,
        count: usize,
        mut body: impl FnMut(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let is_container = matches!(self.peek()?, b'{' | b'[') || self.inside;
        let place = (self.at, TypeId::of::<T>());
        let start = (self.at, self.depth_left, self.hops_left, self.inside, self.hidden.len());
        // Only an enclosing enum that tries another variant comes back to this place.
        let nested = std::mem::replace(&mut self.guessing, true);
        let mut indices = match self.verdicts.as_ref().and_then(|verdicts| verdicts.get(&place)) {
            Some(&Some(index)) => index..index + 1,
            Some(None) => 0..0,
            None => 0..count,
        };
        let found = indices.find_map(|index| {
            (self.at, self.depth_left, self.hops_left, self.inside, _) = start;
            self.hidden.truncate(start.4);
            Some((index, self.newtype(|reader| body(reader, index))?))
        });
        self.guessing = nested;
        if nested && is_container {
            self.verdicts
                .get_or_insert_default()
                .insert(place, found.as_ref().map(|(index, _)| *index));
        } else if !nested {
            self.verdicts = None;
        }
        found.map(|(_, value)| value)
    }

    /// Gives the tag's variant, and arranges for the next object to be this one without the tag.
    #[inline(never)]
    fn find_tag(&mut self, tag: &Key, variants: &[Key]) -> Option<usize> {
        let start = (self.at, self.depth_left, self.inside);
        let mut cursor = self.object()?;
        let mut first = true;
        while self.next_member(&mut cursor)? {
            let member = self.at;
            if self.name_among(slice::from_ref(tag)).is_none() {
                self.colon()?;
                self.skip_value()?;
                first = false;
                continue;
            }
            self.colon()?;
            let index = self.variant(variants)?;
            if first {
                self.inside = true;
            } else {
                self.hidden.push(member..self.at);
                (self.at, self.depth_left, self.inside) = start;
            }
            return Some(index);
        }
        None
    }
}
