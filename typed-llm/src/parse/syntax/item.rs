//! A tape read as a tree.

use std::borrow::Cow;
use std::ops::Range;

use super::decode::{BadEscape, decode_into};
use super::tape::{Kind, Tape};
use crate::output::plain_run;
use crate::rules::Numeral;

/// A tape with its text.
pub struct Doc<'a> {
    pub text: &'a str,
    pub tape: &'a Tape,
    /// For JSON inside a string, that string's place in the reply.
    pub outer: Option<Range<usize>>,
    /// Tells the documents of one reply apart.
    pub id: u64,
}

impl<'a> Doc<'a> {
    pub fn new(text: &'a str, tape: &'a Tape) -> Self {
        Self { text, tape, outer: None, id: 0 }
    }

    pub fn item(&'a self, index: usize) -> Item<'a> {
        Item { doc: self, index, keep: None }
    }
}

/// One value.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub doc: &'a Doc<'a>,
    pub index: usize,
    /// Picks the members that count, when an object is shared with a tag or a flattened field.
    pub keep: Option<&'a dyn Fn(&str) -> bool>,
}

pub struct Member<'a> {
    pub name: Cow<'a, str>,
    pub key: Item<'a>,
    pub value: Item<'a>,
}

pub struct Members<'a> {
    object: Item<'a>,
    next: Option<usize>,
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Member<'a>> {
        loop {
            let (doc, index) = (self.object.doc, self.next?);
            let (key, value) = (doc.item(index), doc.item(index + 1));
            if key.kind() == Kind::Close || value.kind() == Kind::Close {
                return None;
            }
            self.next = doc.tape.after(value.index);
            let name = match key.text() {
                Ok(name) => name,
                Err(_) => key.raw().into(),
            };
            if self.object.keeps(&name) {
                return Some(Member { name, key, value });
            }
        }
    }
}

impl<'a> Item<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn kind(self) -> Kind {
        self.doc.tape.kind(self.index).unwrap_or(Kind::Close)
    }

    /// The value as written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw(self) -> &'a str {
        &self.doc.text[self.doc.tape.span(self.index)]
    }

    /// The value's place in the reply.
    pub fn span(self) -> Range<usize> {
        self.doc.outer.clone().unwrap_or_else(|| self.doc.tape.span(self.index))
    }

    /// A string's content, and anything else as written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text(self) -> Result<Cow<'a, str>, BadEscape> {
        let raw = self.raw();
        match self.kind() {
            Kind::Plain => Ok(raw[1..raw.len() - 1].into()),
            Kind::Escaped | Kind::Loose | Kind::Triple => self.decoded(raw),
            _ => Ok(raw.into()),
        }
    }

    fn decoded(self, raw: &'a str) -> Result<Cow<'a, str>, BadEscape> {
        let content = match self.kind() {
            Kind::Triple => &raw[3..raw.len() - 3],
            _ => {
                let mut characters = raw.chars();
                characters.next();
                characters.next_back();
                characters.as_str()
            }
        };
        if plain_run(content.as_bytes(), 0) == content.len() {
            return Ok(content.into());
        }
        let mut decoded = String::with_capacity(content.len());
        decode_into(content, &mut decoded).map(|()| decoded.into())
    }

    /// The content of a string, or an unquoted word.
    pub fn name(self) -> Option<Cow<'a, str>> {
        (self.kind().is_string() || self.kind() == Kind::Word).then(|| self.text().ok())?
    }

    /// Whether this object counts the member called `name`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn keeps(self, name: &str) -> bool {
        self.keep.is_none_or(|keep| keep(name))
    }

    /// An array's items, as far as they have begun.
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        let first = self.kind().is_container().then_some(self.index + 1);
        let indices = std::iter::successors(first, move |&index| self.doc.tape.after(index));
        indices.map(move |index| self.doc.item(index)).take_while(|item| item.kind() != Kind::Close)
    }

    /// An object's members; nothing for any other value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn members(self) -> Members<'a> {
        Members { object: self, next: (self.kind() == Kind::Object).then_some(self.index + 1) }
    }

    pub fn get(self, name: &str) -> Option<Item<'a>> {
        self.members().find(|member| member.name == name).map(|member| member.value)
    }

    /// Whether two values of clean JSON are equal, whatever their keys' order. With `skip_nulls`, a
    /// member that is `null` equals one that is absent.
    pub fn same(self, other: Item<'_>, skip_nulls: bool) -> bool {
        fn sorted(item: Item<'_>, skip_nulls: bool) -> Vec<Member<'_>> {
            let mut members: Vec<_> =
                item.members().filter(|m| !skip_nulls || m.value.kind() != Kind::Null).collect();
            members.sort_by(|a, b| a.name.cmp(&b.name));
            members
        }
        match (self.kind(), other.kind()) {
            (Kind::Object, Kind::Object) => {
                let (ours, theirs) = (sorted(self, skip_nulls), sorted(other, skip_nulls));
                ours.len() == theirs.len()
                    && ours
                        .iter()
                        .zip(&theirs)
                        .all(|(a, b)| a.name == b.name && a.value.same(b.value, skip_nulls))
            }
            (Kind::Array, Kind::Array) => {
                self.items().count() == other.items().count()
                    && self.items().zip(other.items()).all(|(a, b)| a.same(b, skip_nulls))
            }
            (Kind::Number, Kind::Number) => Numeral::new(self.raw())
                .zip(Numeral::new(other.raw()))
                .is_some_and(|(a, b)| a.compare(&b).is_eq()),
            (ours, theirs) => {
                (ours == theirs || (ours.is_string() && theirs.is_string()))
                    && self.text() == other.text()
            }
        }
    }
}
