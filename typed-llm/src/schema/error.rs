//! A schema that cannot be used.

use std::fmt;

/// Why a schema is invalid, or why a provider would refuse it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    path: String,
    message: String,
}

impl SchemaError {
    pub(crate) fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    /// Where the fault is: a field such as `lines[].note`, or a JSON Pointer into an invalid
    /// schema. It is empty for the schema as a whole.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if self.path.is_empty() { Ok(()) } else { write!(f, " (at `{}`)", self.path) }
    }
}

impl std::error::Error for SchemaError {}
