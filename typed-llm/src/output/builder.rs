//! The object-safe face of a partial value, through which one non-generic routine fills any type.

use serde_json::Value;

/// The first thing known about a value.
#[derive(Clone, Copy, Debug)]
pub enum Seed<'a> {
    /// A complete `null`, boolean or number, as JSON.
    Scalar(&'a str),
    /// A string, which may yet grow.
    Text(&'a str),
    /// A list has opened.
    List,
    /// A map has opened.
    Map,
    /// The variant at this index of the shape; 0 for a struct or tuple.
    Variant(usize),
}

/// What a partial value holds.
#[derive(Debug)]
pub enum View<'a> {
    /// Nothing yet, or `null`.
    Empty,
    /// A string.
    Text(&'a str),
    /// A character.
    Char(char),
    /// A boolean.
    Bool(bool),
    /// A signed integer.
    Signed(i128),
    /// An unsigned integer.
    Unsigned(u128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// Untyped JSON.
    Json(&'a Value),
    /// The items of a list or the entries of a map.
    Parts,
    /// The fields of the variant at this index of the shape; 0 for a struct or tuple.
    Variant(usize),
}

/// A partial value. Indices count the fields of the shape's [`Body`](crate::shape::Body).
pub trait Builder: Send + Sync + 'static {
    /// A new value, unless the seed does not fit the type.
    fn begin(seed: Seed<'_>) -> Option<Self>
    where
        Self: Sized;

    /// What it holds.
    fn view(&self) -> View<'_>;

    /// Where the field at `index` goes. A collection is its own slot.
    fn slot(&mut self, _index: usize) -> Option<&mut dyn Slot> {
        None
    }

    /// The field, item or entry at `index`.
    fn part(&self, _index: usize) -> Option<&dyn Builder> {
        None
    }

    /// The key of a map's entry at `index`.
    fn key(&self, _index: usize) -> Option<&str> {
        None
    }

    /// The text, if this is a string that can grow.
    fn text_mut(&mut self) -> Option<&mut String> {
        None
    }
}

/// A place for a value: a field, or the end of a collection.
pub trait Slot {
    /// Starts a value here. Only maps use `key`.
    fn fill(&mut self, key: &str, seed: Seed<'_>) -> Option<&mut dyn Builder>;

    /// The value that was started last.
    fn latest(&mut self) -> Option<&mut dyn Builder>;

    /// Takes back the value that was started last.
    fn retract(&mut self);
}

impl<P: Builder> Slot for Option<P> {
    fn fill(&mut self, _: &str, seed: Seed<'_>) -> Option<&mut dyn Builder> {
        *self = P::begin(seed);
        self.latest()
    }

    fn latest(&mut self) -> Option<&mut dyn Builder> {
        Some(self.as_mut()?)
    }

    fn retract(&mut self) {
        *self = None;
    }
}

impl<P: Builder> Builder for Option<P> {
    fn begin(seed: Seed<'_>) -> Option<Self> {
        if matches!(seed, Seed::Scalar("null")) { Some(None) } else { P::begin(seed).map(Some) }
    }

    fn view(&self) -> View<'_> {
        self.as_ref().map_or(View::Empty, P::view)
    }

    fn slot(&mut self, index: usize) -> Option<&mut dyn Slot> {
        self.as_mut()?.slot(index)
    }

    fn part(&self, index: usize) -> Option<&dyn Builder> {
        self.as_ref()?.part(index)
    }

    fn key(&self, index: usize) -> Option<&str> {
        self.as_ref()?.key(index)
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        self.as_mut()?.text_mut()
    }
}

impl<P: Builder> Builder for Box<P> {
    fn begin(seed: Seed<'_>) -> Option<Self> {
        P::begin(seed).map(Box::new)
    }

    fn view(&self) -> View<'_> {
        P::view(self)
    }

    fn slot(&mut self, index: usize) -> Option<&mut dyn Slot> {
        P::slot(self, index)
    }

    fn part(&self, index: usize) -> Option<&dyn Builder> {
        P::part(self, index)
    }

    fn key(&self, index: usize) -> Option<&str> {
        P::key(self, index)
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        P::text_mut(self)
    }
}

impl<P: Builder> Slot for Vec<P> {
    fn fill(&mut self, _: &str, seed: Seed<'_>) -> Option<&mut dyn Builder> {
        self.push(P::begin(seed)?);
        self.latest()
    }

    fn latest(&mut self) -> Option<&mut dyn Builder> {
        Some(self.last_mut()?)
    }

    fn retract(&mut self) {
        self.pop();
    }
}

impl<P: Builder> Builder for Vec<P> {
    fn begin(seed: Seed<'_>) -> Option<Self> {
        matches!(seed, Seed::List).then(Vec::new)
    }

    fn view(&self) -> View<'_> {
        View::Parts
    }

    fn slot(&mut self, _: usize) -> Option<&mut dyn Slot> {
        Some(self)
    }

    fn part(&self, index: usize) -> Option<&dyn Builder> {
        Some(self.get(index)?)
    }
}

/// What has arrived of a map: its keys as text, with their values, in order.
#[derive(Clone, Debug)]
pub struct Entries<P>(Vec<(String, P)>);

impl<P> std::ops::Deref for Entries<P> {
    type Target = [(String, P)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<P: Builder> Slot for Entries<P> {
    fn fill(&mut self, key: &str, seed: Seed<'_>) -> Option<&mut dyn Builder> {
        self.0.push((key.to_owned(), P::begin(seed)?));
        self.latest()
    }

    fn latest(&mut self) -> Option<&mut dyn Builder> {
        Some(&mut self.0.last_mut()?.1)
    }

    fn retract(&mut self) {
        self.0.pop();
    }
}

impl<P: Builder> Builder for Entries<P> {
    fn begin(seed: Seed<'_>) -> Option<Self> {
        matches!(seed, Seed::Map).then(|| Self(Vec::new()))
    }

    fn view(&self) -> View<'_> {
        View::Parts
    }

    fn slot(&mut self, _: usize) -> Option<&mut dyn Slot> {
        Some(self)
    }

    fn part(&self, index: usize) -> Option<&dyn Builder> {
        Some(&self.0.get(index)?.1)
    }

    fn key(&self, index: usize) -> Option<&str> {
        Some(&self.0.get(index)?.0)
    }
}
