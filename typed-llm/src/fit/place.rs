//! Walks a type in const evaluation, where a `ShapeRef` cannot be called.
//!
//! The walk is lazy, so a type that contains itself is no cycle to the compiler.

use std::marker::PhantomData;

use crate::output::{LlmOutput, One, Parts};
use crate::shape::{Body, Field, Kind, Shape, Variant};

/// The longest route.
pub(super) const MAX_STEPS: usize = 40;

/// The compiler stops const evaluation at 128 frames. A walk goes no further than this.
const MAX_FRAMES: usize = 116;

/// The frames that a caller takes for each step.
const WALKER_FRAMES: usize = 2;

/// A type somewhere inside `T`.
pub(super) struct Place<T> {
    pub(super) shape: &'static Shape,
    /// Which part was taken at each step.
    pub(super) route: [usize; MAX_STEPS],
    pub(super) steps: usize,
    frames: usize,
    root: PhantomData<fn() -> T>,
}

impl<T> Clone for Place<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Place<T> {}

impl<T: LlmOutput> Place<T> {
    pub(super) const ROOT: Self =
        Self { shape: T::SHAPE, route: [0; MAX_STEPS], steps: 0, frames: 0, root: PhantomData };

    /// The part at `index`, unless there is none or it is too deep to reach.
    pub(super) const fn part(mut self, index: usize) -> Option<Self> {
        let count = match self.shape.kind {
            Kind::Optional(_) | Kind::List { .. } => 1,
            Kind::Map { .. } => 2,
            Kind::Struct { body, .. } => fields(body).len(),
            Kind::Enum { variants, .. } => first_part(variants, variants.len()),
            _ => 0,
        };
        // The derive makes a balanced tree of the parts, and a tuple a chain.
        let height = if self.shape.name.is_some() {
            count.next_power_of_two().ilog2() as usize
        } else {
            count
        };
        self.frames += height + 1 + WALKER_FRAMES;
        if index >= count || self.steps == MAX_STEPS || self.frames > MAX_FRAMES {
            return None;
        }
        self.route[self.steps] = index;
        self.steps += 1;
        self.shape = find(One::<T>::value, 0, self.route.split_at(self.steps).0);
        Some(self)
    }

    /// The type inside any `Option`s.
    pub(super) const fn present(mut self) -> Self {
        while let (Kind::Optional(_), Some(inner)) = (self.shape.kind, self.part(0)) {
            self = inner;
        }
        self
    }

    /// The type of a list's items or of a map's values.
    pub(super) const fn items(self) -> Option<Self> {
        match self.shape.kind {
            Kind::List { .. } => self.part(0),
            Kind::Map { .. } => self.part(1),
            _ => None,
        }
    }

    pub(super) const fn name(&self) -> &'static str {
        match self.shape.name {
            Some(name) => name.text,
            None => "",
        }
    }
}

/// The first argument is there to name an opaque type.
const fn find<P: Parts>(_: fn() -> P, index: usize, route: &[usize]) -> &'static Shape {
    match route {
        _ if P::COUNT > 1 && index < P::Left::COUNT => find(P::Left::value, index, route),
        _ if P::COUNT > 1 => find(P::Right::value, index - P::Left::COUNT, route),
        [next, rest @ ..] => find(P::First::parts, *next, rest),
        [] => P::First::SHAPE,
    }
}

pub(super) const fn fields(body: Body) -> &'static [Field] {
    match body {
        Body::Unit => &[],
        Body::Newtype(field) => std::slice::from_ref(field),
        Body::Tuple(fields) | Body::Named { fields, .. } => fields,
    }
}

/// Where the fields of the variant at `index` start among an enum's parts.
pub(super) const fn first_part(variants: &[Variant], mut index: usize) -> usize {
    let mut count = 0;
    while index > 0 {
        index -= 1;
        count += fields(variants[index].body).len();
    }
    count
}

pub(super) const fn all_units(mut variants: &[Variant]) -> bool {
    while let [Variant { body: Body::Unit, .. }, rest @ ..] = variants {
        variants = rest;
    }
    variants.is_empty()
}
