//! What has arrived of a value.

use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};

use super::show::Shown;
use crate::output::{Builder, LlmOutput};
use crate::parse::plan::Plan;

/// What has arrived of a `T`.
///
/// It dereferences to `None` until the answer begins, and then to a mirror of `T` in which each
/// field is an `Option`. Strings grow, lists gain finished items, and a number, enum or tag shows
/// once it is complete. It serialises as `T`'s JSON would, less the fields that have not come.
pub struct Partial<T: LlmOutput>(pub(super) Option<T::Partial>);

impl<T: LlmOutput> Deref for Partial<T> {
    type Target = Option<T::Partial>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: LlmOutput> Default for Partial<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: LlmOutput> Clone for Partial<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: LlmOutput> Serialize for Partial<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Shown::root(&Plan::of::<T>(), &self.0).serialize(serializer)
    }
}

impl<T: LlmOutput> fmt::Debug for Partial<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug_partial::<T>(&self.0, f)
    }
}

/// Writes a partial `T` as JSON, for its `Debug`.
pub fn debug_partial<T: LlmOutput>(
    partial: &dyn Builder,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    debug(&Plan::of::<T>(), partial, f)
}

fn debug(plan: &Plan, partial: &dyn Builder, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let shown = Shown::root(plan, partial);
    let json = if f.alternate() {
        serde_json::to_string_pretty(&shown)
    } else {
        serde_json::to_string(&shown)
    };
    f.write_str(&json.map_err(|_| fmt::Error)?)
}
