//! What one view declares about one channel.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use super::Value;
use super::merge::{Append, Reduce, Reducer};

/// Formats a value whose type is `Debug`.
pub(crate) type Show = fn(&dyn Any, &mut fmt::Formatter<'_>) -> fmt::Result;

/// One field of a view.
#[derive(Clone)]
#[allow(missing_debug_implementations)]
pub struct Field {
    pub(crate) name: &'static str,
    /// The struct that declares it.
    pub(crate) view: &'static str,
    pub(crate) type_id: TypeId,
    pub(crate) type_name: &'static str,
    pub(crate) show: Option<Show>,
    pub(crate) initial: Option<Initial>,
    pub(crate) reducer: Option<Reducer>,
    /// The view neither needs a value here nor promises one.
    pub(crate) optional: bool,
}

/// A channel's value before any write.
#[derive(Clone)]
pub(crate) struct Initial {
    /// The expression, if the user gave one.
    pub source: Option<&'static str>,
    pub make: Arc<dyn Fn() -> Value + Send + Sync>,
}

#[allow(missing_docs)]
impl Field {
    pub fn new<T: Clone + Send + Sync + 'static>(
        view: &'static str,
        name: &'static str,
        show: Option<Show>,
    ) -> Self {
        Self {
            name,
            view,
            type_id: TypeId::of::<T>(),
            type_name: type_name::<T>(),
            show,
            initial: None,
            reducer: None,
            optional: false,
        }
    }

    pub fn initial<T: Send + Sync + 'static>(
        self,
        source: Option<&'static str>,
        make: fn() -> T,
    ) -> Self {
        let make = Arc::new(move || Arc::new(make()) as Value);
        Self { initial: Some(Initial { source, make }), ..self }
    }

    pub fn append<T: Append + Clone + Send + Sync + 'static>(self) -> Self {
        self.reduce::<T, _>("append", T::append)
    }

    pub fn reduce<T: Clone + Send + Sync + 'static, Form>(
        self,
        name: &'static str,
        function: impl Reduce<T, Form>,
    ) -> Self {
        Self { reducer: Some(Reducer::new(name, function)), ..self }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}
