//! What derived code calls besides the reader's own steps.

use std::any::{TypeId, type_name};
use std::borrow::Borrow;
use std::marker::PhantomData;
// Derived code must work where the prelude is shadowed.
pub use std::{
    clone::Clone, ops::Bound, option::Option, option::Option::None, option::Option::Some,
};

pub use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{LlmOutput, Reader};
use crate::rules::{Invalid, Rules};
use crate::shape::Name;

/// The rules of a field that has none.
pub const NO_RULES: &Rules = &Rules::NONE;

/// The identity of a derived type.
pub const fn name<T: 'static>(text: &'static str) -> Option<Name> {
    Some(Name { text, id: TypeId::of::<T>, rust: type_name::<T> })
}

/// Keeps a field that has been read, and says whether there was one.
#[inline(always)]
pub fn store<T>(field: &mut Option<T>, read: Option<T>) -> bool {
    *field = read;
    field.is_some()
}

/// `T`, unless `N` fails to compile: then the compiler has no more to say of it.
pub type Vetted<T, const N: usize> = <[(); N] as Same<T>>::Type;

/// Makes a type depend on a constant.
pub trait Same<T> {
    /// `T`.
    type Type;
}

impl<T, const N: usize> Same<T> for [(); N] {
    type Type = T;
}

/// The types directly inside a shape, in its order, as a tree of pairs. Unlike a `ShapeRef`, const
/// evaluation can follow them.
pub trait Parts {
    /// How many.
    const COUNT: usize;
    /// The earlier ones, if there are several.
    type Left: Parts;
    /// The later ones, if there are several.
    type Right: Parts;
    /// The first one.
    type First: LlmOutput;

    /// The only value of this type.
    fn value() -> Self;
}

/// One of the [`Parts`].
#[derive(Debug)]
pub struct One<T: ?Sized>(PhantomData<T>);

impl Parts for () {
    const COUNT: usize = 0;
    type Left = ();
    type Right = ();
    type First = ();

    fn value() {}
}

impl<T: LlmOutput> Parts for One<T> {
    const COUNT: usize = 1;
    type Left = ();
    type Right = ();
    type First = T;

    fn value() -> Self {
        Self(PhantomData)
    }
}

impl<L: Parts, R: Parts> Parts for (L, R) {
    const COUNT: usize = L::COUNT + R::COUNT;
    type Left = L;
    type Right = R;
    type First = L::First;

    fn value() -> Self {
        (L::value(), R::value())
    }
}

/// What a validator returns.
#[diagnostic::on_unimplemented(
    message = "a validator must return `Result<(), E>`, not `{Self}`",
    label = "this validator",
    note = "`E` may be a `String`, any other type that implements `Display`, or `typed_llm::Invalid`"
)]
pub trait Verdict {
    /// The complaint, if there is one.
    fn complaint(self) -> Option<Invalid>;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Invalid>> Verdict for Result<(), E> {
    #[inline]
    fn complaint(self) -> Option<Invalid> {
        self.err().map(Into::into)
    }
}

/// How an `Option` is shown to a validator that takes an `&A`. `How` keeps the two ways apart.
#[diagnostic::on_unimplemented(
    message = "a validator that takes `&{A}` cannot check `{Self}`",
    label = "this validator",
    note = "it must take a reference to the `Option`, or to the value inside"
)]
pub trait Lend<A: ?Sized, How> {
    /// The argument, unless there is nothing to check.
    fn lend(&self) -> Option<&A>;
}

#[diagnostic::do_not_recommend]
impl<T> Lend<Option<T>, ()> for Option<T> {
    fn lend(&self) -> Option<&Self> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<A: ?Sized, T: Borrow<A>> Lend<A, One<A>> for Option<T> {
    fn lend(&self) -> Option<&A> {
        self.as_ref().map(T::borrow)
    }
}

impl Reader<'_> {
    /// Whether a validator passed the value. Its complaint joins any from the validators before it.
    #[inline]
    pub fn judge(&mut self, passed: bool, verdict: impl Verdict) -> bool {
        let Some(complaint) = verdict.complaint() else { return passed };
        self.complaint = Some(match self.complaint.take() {
            Some(earlier) if !passed => earlier.and(complaint),
            _ => complaint,
        });
        false
    }

    /// As [`judge`](Self::judge), for a validator of an `Option` or of what it holds.
    #[inline]
    pub fn judge_option<'v, A: ?Sized + 'v, How, V: Verdict>(
        &mut self,
        passed: bool,
        value: &'v impl Lend<A, How>,
        validator: impl FnOnce(&'v A) -> V,
    ) -> bool {
        value.lend().map_or(passed, |value| self.judge(passed, validator(value)))
    }

    /// Reads a default that is written as a literal.
    pub fn literal_default<T>(
        &mut self,
        json: &str,
        read: impl FnOnce(&mut Reader<'_>) -> Option<T>,
    ) -> Option<T> {
        let context = self.context;
        let value = Reader::canonical(json, context, read);
        self.accept(value.map_err(|_| format!("lacks a field whose default, {json}, is not valid")))
    }

    /// As [`via_serde`](Self::via_serde), through the function that `#[serde(with)]` names.
    pub fn via_function<As: LlmOutput, T>(
        &mut self,
        rules: &Rules,
        deserialize: impl FnOnce(&RawValue) -> serde_json::Result<T>,
    ) -> Option<T> {
        let json = self.via_serde::<As, Box<RawValue>>(rules)?;
        self.accept(deserialize(&json))
    }
}
