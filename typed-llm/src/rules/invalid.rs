//! What a validator returns when it rejects a value.

use std::fmt::Display;

use super::Path;

/// A validator's complaints, each at a path below the value that it was given.
///
/// A validator may return any error that implements `Display`. This type is for blaming a
/// particular field, or several.
///
/// ```
/// use typed_llm::{Invalid, LlmOutput};
///
/// #[derive(Debug, LlmOutput)]
/// #[llm(validate = in_order)]
/// struct Stay {
///     first_night: u8,
///     last_night: u8,
/// }
///
/// fn in_order(stay: &Stay) -> Result<(), Invalid> {
///     if stay.last_night < stay.first_night {
///         return Err(Invalid::at("last_night", "must not be before first_night"));
///     }
///     Ok(())
/// }
///
/// let error = typed_llm::parse::<Stay>(r#"{"first_night": 9, "last_night": 2}"#).unwrap_err();
/// assert_eq!(error.issues()[0].path(), "last_night");
/// ```
// Not `Display` itself, which is what lets every `Display` type convert into it.
#[derive(Clone, Debug)]
pub struct Invalid {
    pub(crate) complaints: Vec<(Path, String)>,
}

impl Invalid {
    /// A complaint about the whole value.
    pub fn new(message: impl Display) -> Self {
        Self::at(Path::default(), message)
    }

    /// A complaint about a part of the value, such as `"lines[1].quantity"`, in wire names.
    pub fn at(path: impl Into<Path>, message: impl Display) -> Self {
        Self { complaints: vec![(path.into(), message.to_string())] }
    }

    /// The complaints of both.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.complaints.extend(other.complaints);
        self
    }
}

impl<E: Display> From<E> for Invalid {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
