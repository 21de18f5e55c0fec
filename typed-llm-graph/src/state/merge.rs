//! How several writes to one channel become one value.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::{Value, own};

/// A collection that `#[state(append)]` can add to.
#[diagnostic::on_unimplemented(
    message = "`#[state(append)]` cannot add to a `{Self}`",
    note = "use a collection or a `String`, or say how to merge with `#[state(reduce = path)]`"
)]
pub trait Append: Default {
    /// Adds `more` after what is there.
    fn append(&mut self, more: Self);
}

impl Append for String {
    fn append(&mut self, more: Self) {
        self.push_str(&more);
    }
}

macro_rules! append_by_extending {
    ($([$($generics:tt)*] $collection:ty),* $(,)?) => {$(
        impl<$($generics)*> Append for $collection {
            fn append(&mut self, more: Self) {
                self.extend(more);
            }
        }
    )*};
}

append_by_extending! {
    [T] Vec<T>,
    [T] VecDeque<T>,
    [T: Ord] BTreeSet<T>,
    [K: Ord, V] BTreeMap<K, V>,
    [T: Eq + Hash, S: BuildHasher + Default] HashSet<T, S>,
    [K: Eq + Hash, V, S: BuildHasher + Default] HashMap<K, V, S>,
}

/// A function that merges a write into a channel's value, in either of its two forms.
#[diagnostic::on_unimplemented(
    message = "this function cannot merge two values of `{T}`",
    note = "a reducer is `fn(&mut {T}, {T})` or `fn({T}, {T}) -> {T}`"
)]
pub trait Reduce<T, Form>: Any + Send + Sync {
    fn reduce(&self, current: T, write: T) -> T;
}

impl<T, F: Fn(T, T) -> T + Any + Send + Sync> Reduce<T, fn(T, T) -> T> for F {
    fn reduce(&self, current: T, write: T) -> T {
        self(current, write)
    }
}

impl<T, F: Fn(&mut T, T) + Any + Send + Sync> Reduce<T, ()> for F {
    fn reduce(&self, mut current: T, write: T) -> T {
        self(&mut current, write);
        current
    }
}

#[derive(Clone)]
pub(crate) struct Reducer {
    /// Each function has a type of its own, however its path is spelled.
    pub id: TypeId,
    pub name: &'static str,
    pub merge: Arc<dyn Fn(Value, Value) -> Option<Value> + Send + Sync>,
}

impl Reducer {
    pub fn new<T, Form>(name: &'static str, function: impl Reduce<T, Form>) -> Self
    where
        T: Clone + Send + Sync + 'static,
    {
        let id = function.type_id();
        let merge = move |current, write| {
            Some(Arc::new(function.reduce(own(current)?, own(write)?)) as Value)
        };
        Self { id, name, merge: Arc::new(merge) }
    }
}
