//! Whether a type's keys can share an object with others: under `flatten`, or beside a tag.

use super::place::{Place, all_units, fields, first_part};
use super::text::{among, fail};
use crate::output::LlmOutput;
use crate::shape::{Body, Kind, Tagging};

/// Keys past this many are not compared.
const MAX_KEYS: usize = 256;

/// The keys that a type may put in an object.
struct Keys {
    names: [&'static str; MAX_KEYS],
    count: usize,
    /// Whether it takes all others too.
    open: bool,
    /// Whether it is always something other than an object.
    no_object: bool,
}

impl Keys {
    const NONE: Self = Self { names: [""; MAX_KEYS], count: 0, open: false, no_object: false };

    const fn list(&self) -> &[&'static str] {
        self.names.split_at(self.count).0
    }

    const fn add(&mut self, name: &'static str, mut aliases: &[&'static str]) {
        if self.count < MAX_KEYS {
            self.names[self.count] = name;
            self.count += 1;
        }
        while let [alias, rest @ ..] = aliases {
            self.add(alias, &[]);
            aliases = rest;
        }
    }

    const fn add_tag(&mut self, kind: Kind) {
        match kind {
            Kind::Struct { tag: Some((tag, _)), .. }
            | Kind::Enum { tagging: Tagging::Internal { tag }, .. } => {
                self.add(tag, &[]);
            }
            _ => {}
        }
    }

    const fn add_type<T: LlmOutput>(&mut self, place: Option<Place<T>>) {
        let Some(place) = place else { return };
        self.add_tag(place.shape.kind);
        match place.shape.kind {
            Kind::Any | Kind::Map { .. } => self.open = true,
            Kind::Optional(_) => self.add_type(place.part(0)),
            Kind::Struct { body: Body::Unit | Body::Tuple(_), tag: None } => self.no_object = true,
            Kind::Struct { body, .. } => self.add_body(place, body, 0),
            Kind::Enum { tagging: Tagging::Adjacent { tag, content }, .. } => {
                self.add(tag, &[content])
            }
            Kind::Enum { tagging: Tagging::External, variants } if all_units(variants) => {
                self.no_object = true
            }
            Kind::Enum { tagging, variants } => {
                let (before, mut index) = (self.no_object, 0);
                while index < variants.len() {
                    match tagging {
                        Tagging::External => {
                            self.add(variants[index].name, variants[index].aliases)
                        }
                        _ => {
                            self.add_body(place, variants[index].body, first_part(variants, index))
                        }
                    }
                    index += 1;
                }
                self.no_object = before;
            }
            _ => self.no_object = true,
        }
    }

    const fn add_body<T: LlmOutput>(&mut self, place: Place<T>, body: Body, first: usize) {
        let (fields, mut index) = (fields(body), 0);
        while index < fields.len() {
            match body {
                Body::Named { .. } if !fields[index].flatten => {
                    self.add(fields[index].name, fields[index].aliases)
                }
                Body::Named { .. } | Body::Newtype(_) => self.add_type(place.part(first + index)),
                Body::Unit | Body::Tuple(_) => {}
            }
            index += 1;
        }
    }
}

/// Whether `T`, flattened, takes the keys that other fields leave.
pub const fn takes_any_key<T: LlmOutput>() -> bool {
    let mut keys = Keys::NONE;
    keys.add_type(Some(Place::<T>::ROOT));
    keys.open
}

/// Checks the field at `position` in a variant of `T`, whose keys join those around it.
#[track_caller]
pub const fn merges<T: LlmOutput>(variant: usize, position: usize) {
    let root = Place::<T>::ROOT;
    let (body, first) = match root.shape.kind {
        Kind::Enum { variants, .. } => (variants[variant].body, first_part(variants, variant)),
        Kind::Struct { body, .. } => (body, 0),
        _ => return,
    };
    let (fields, part) = (fields(body), root.part(first + position));
    let (mut own, mut others, mut index) = (Keys::NONE, Keys::NONE, 0);
    own.add_type(part);
    if fields[position].flatten && own.no_object {
        fail(&["`flatten` needs a struct, a map or an enum with fields; remove it"]);
    }
    if !fields[position].flatten
        && (own.no_object || matches!(part, Some(it) if matches!(it.shape.kind, Kind::Optional(_))))
    {
        fail(&[
            "only a struct or a map has room for the tag; name this field, or add `content = \"...\"`",
        ]);
    }
    others.add_tag(root.shape.kind);
    while index < fields.len() {
        if index < position && fields[index].flatten {
            others.add_type(root.part(first + index));
        } else if index != position && !fields[index].flatten {
            others.add(fields[index].name, fields[index].aliases);
        }
        index += 1;
    }
    if own.open && others.open {
        fail(&["an earlier flattened map takes every key that is left; remove one `flatten`"]);
    }
    let mut names = own.list();
    while let [name, rest @ ..] = names {
        if among(name, others.list()) {
            fail(&[
                "this type has the key `",
                name,
                "`, which a field or tag beside it has too; rename one",
            ]);
        }
        names = rest;
    }
}
