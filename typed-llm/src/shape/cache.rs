//! What is worked out from a type's shape, once.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// A value for each type, which lives as long as the program.
pub(crate) struct PerType<V: 'static>(RwLock<BTreeMap<TypeId, &'static V>>);

impl<V> PerType<V> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub fn get_or_make(&self, id: TypeId, make: impl FnOnce() -> V) -> &'static V {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return value;
        }
        let value = make();
        let mut values = self.0.write().unwrap_or_else(PoisonError::into_inner);
        values.entry(id).or_insert_with(|| Box::leak(Box::new(value)))
    }
}
