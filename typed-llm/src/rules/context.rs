//! What rules can consult besides the value.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::Source;

/// The input, for `verbatim`, and the caller's values, for validators.
#[derive(Clone, Default)]
pub struct Context {
    pub(crate) source: Option<Arc<Source>>,
    pub(crate) values: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Context {
    pub(crate) const EMPTY: Self = Self { source: None, values: Vec::new() };

    pub(crate) fn get<C: Any>(&self) -> Option<&C> {
        self.values.iter().rev().find_map(|value| value.downcast_ref())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("has_source", &self.source.is_some())
            .finish_non_exhaustive()
    }
}
