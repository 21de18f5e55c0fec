//! The [`LlmOutput`] trait, the parts that its derive builds on, and its standard implementations.

mod builder;
mod collections;
mod derived;
#[cfg(feature = "client")]
mod deserializer;
mod flatten;
mod foreign;
mod numbers;
mod object;
mod reader;
mod scalars;
mod scan;
mod strings;
mod tokens;
mod unions;
mod value;
mod wrappers;

use std::fmt::Debug;

pub use builder::{Builder, Entries, Seed, Slot, View};
pub use collections::MapKey;
pub use derived::*;
#[cfg(feature = "client")]
pub(crate) use deserializer::from_json;
pub use flatten::Rest;
pub use object::{Cursor, Key};
pub use reader::{Reader, check, check_with};
pub(crate) use scan::{plain_run, space_end};
pub(crate) use strings::{escape, hex_escape, write_string};
pub(crate) use tokens::is_json_number;

use crate::rules::Rules;
use crate::shape::Shape;

/// A type that a model can answer with. Derive it.
///
/// ```
/// use typed_llm::LlmOutput;
///
/// /// A film that the text mentions.
/// #[derive(Debug, LlmOutput)]
/// struct Movie {
///     title: String,
///     #[llm(range = 1888..=2100)]
///     year: u16,
/// }
///
/// let movie: Movie = typed_llm::parse("Sure! {title: 'Salt Road', year: '2010'}")?;
/// assert_eq!((movie.title.as_str(), movie.year), ("Salt Road", 2010));
/// # Ok::<(), typed_llm::ParseError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a model's output",
    label = "does not implement `LlmOutput`",
    note = "add `#[derive(LlmOutput)]` to the type, or `#[llm(via_serde(as = OtherType))]` to the field",
    note = "types of chrono, jiff, uuid, url, rust_decimal and indexmap need the typed-llm feature of that name"
)]
pub trait LlmOutput: Sized + 'static {
    /// What has arrived of a streamed value: the same fields and variants, each field an `Option`.
    type Partial: Builder + Clone + Debug;

    #[doc(hidden)]
    const SHAPE: &'static Shape;

    /// What a [`Vetted`] type evaluates.
    #[doc(hidden)]
    const VETTED: usize = 0;

    /// Inputs, each with the JSON of its answer.
    #[doc(hidden)]
    const SHOTS: &'static [(&'static str, &'static str)] = &[];

    /// Reads clean, valid JSON, or gives `None` and leaves the reader anywhere.
    #[doc(hidden)]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self>;

    /// The value of an absent field: present just when the shape is `Optional`.
    #[doc(hidden)]
    #[inline]
    fn absent() -> Option<Self> {
        None
    }

    #[doc(hidden)]
    fn shape() -> &'static Shape {
        Self::SHAPE
    }

    /// The types that the shape refers to. It is opaque because they may be private.
    #[doc(hidden)]
    fn parts() -> impl Parts {}
}
