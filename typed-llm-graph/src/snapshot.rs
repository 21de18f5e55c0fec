//! The channels that a caller is shown.

use std::fmt;

use crate::state::{Field, Reader, Show, State, Value};

/// Some channels' values: what a node wrote, or the state when a run failed.
///
/// It holds only output channels and those that the caller [revealed](crate::CompiledGraph::reveal).
#[derive(Clone, Default)]
pub struct Snapshot(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    name: &'static str,
    value: Value,
    show: Option<Show>,
}

impl Snapshot {
    pub(crate) fn push(&mut self, channel: &Field, value: &Value) {
        self.0.push(Entry { name: channel.name, value: value.clone(), show: channel.show });
    }

    /// The names of the channels. A name is repeated for each item of a fan-out that wrote it.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|entry| entry.name)
    }

    /// The channel's value, if it is here and has this type. Of several writes, the last.
    pub fn get<T: 'static>(&self, name: &str) -> Option<&T> {
        self.values(name).last()?.downcast_ref()
    }

    /// Every write to the channel, in order: a fan-out makes one for each item.
    pub fn all<T: 'static>(&self, name: &str) -> impl Iterator<Item = &T> {
        self.values(name).filter_map(|value| value.downcast_ref())
    }

    /// The channels as a struct, if all of its fields are here.
    pub fn view<S: State>(&self) -> Option<S> {
        let fields = S::fields();
        S::read(&mut Reader(
            &mut fields.iter().map(|field| self.values(field.name).last().cloned()),
        ))
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |entry| entry.name == name).map(|entry| &entry.value)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|entry| (entry.name, entry))).finish()
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.show {
            Some(show) => show(&*self.value, f),
            None => f.write_str(".."),
        }
    }
}
