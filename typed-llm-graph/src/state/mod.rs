//! Views of channels, and how their fields cross into and out of a run.

mod field;
mod merge;
mod probe;

use std::any::Any;
use std::sync::Arc;

pub use field::Field;
pub(crate) use field::Show;
pub use merge::Append;
pub use probe::{Fallback, Probe};

/// A channel's value. Shared, so that only a reader pays for a copy.
pub(crate) type Value = Arc<dyn Any + Send + Sync>;

/// A view of named, typed channels. Derive it; `()` is the view of none.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a view of a graph's state",
    note = "add `#[derive(State)]` to a struct with named fields"
)]
pub trait State: Sized + Send + 'static {
    #[doc(hidden)]
    fn fields() -> Vec<Field>;

    /// `None` when a channel is missing or of another type.
    #[doc(hidden)]
    fn read(reader: &mut Reader<'_>) -> Option<Self>;

    #[doc(hidden)]
    fn write(self, writes: &mut Writes);
}

impl State for () {
    fn fields() -> Vec<Field> {
        Vec::new()
    }

    fn read(_: &mut Reader<'_>) -> Option<Self> {
        Some(())
    }

    fn write(self, _: &mut Writes) {}
}

/// Hands a view the values of its fields, in their order.
#[allow(missing_debug_implementations)]
pub struct Reader<'a>(pub(crate) &'a mut dyn Iterator<Item = Option<Value>>);

#[allow(missing_docs)]
impl Reader<'_> {
    pub fn required<T: Clone + Send + Sync + 'static>(&mut self) -> Option<T> {
        self.optional()?
    }

    pub fn optional<T: Clone + Send + Sync + 'static>(&mut self) -> Option<Option<T>> {
        match self.0.next()? {
            Some(value) => own(value).map(Some),
            None => Some(None),
        }
    }
}

/// Values to write, each with the position of its field in the writer's view.
#[derive(Debug, Default)]
pub struct Writes(pub(crate) Vec<(usize, Value)>);

#[allow(missing_docs)]
impl Writes {
    pub fn required<T: Send + Sync + 'static>(&mut self, field: usize, value: T) {
        self.0.push((field, Arc::new(value)));
    }

    pub fn optional<T: Send + Sync + 'static>(&mut self, field: usize, value: Option<T>) {
        if let Some(value) = value {
            self.required(field, value);
        }
    }

    pub(crate) fn of(view: impl State) -> Self {
        let mut writes = Self::default();
        view.write(&mut writes);
        writes
    }
}

/// Takes the value out, with a copy only if it is still shared.
fn own<T: Clone + Send + Sync + 'static>(value: Value) -> Option<T> {
    value.downcast().ok().map(Arc::unwrap_or_clone)
}
