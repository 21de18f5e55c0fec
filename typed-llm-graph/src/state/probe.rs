//! Lets the derive use a trait of a field's type without demanding it.
//!
//! An inherent constant wins over the fallback trait's whenever its bound holds.

use std::fmt::Debug;
use std::marker::PhantomData;

use typed_llm::LlmOutput;

use super::Show;

/// What is known about `T`.
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

/// The answers for a type that lacks the trait in question.
#[allow(missing_docs)]
pub trait Fallback {
    const SHOW: Option<Show> = None;
    const IS_LLM_OUTPUT: bool = false;
}

impl<T> Fallback for Probe<T> {}

#[allow(missing_docs)]
impl<T: Debug + 'static> Probe<T> {
    pub const SHOW: Option<Show> =
        Some(|value, f| value.downcast_ref::<T>().map_or(Ok(()), |value| value.fmt(f)));
}

#[allow(missing_docs)]
impl<T: LlmOutput> Probe<T> {
    pub const IS_LLM_OUTPUT: bool = true;
}
