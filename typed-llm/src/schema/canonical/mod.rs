//! From a shape to its JSON Schema.

mod builder;
mod constraints;
mod objects;
mod root;

use super::Source;
use crate::shape::Shape;

pub(super) fn source(shape: &'static Shape, shots: &[(&str, &str)]) -> Source {
    Source {
        title: root::root_title(shape),
        document: builder::document(shape),
        union: root::union(shape),
        shots: shots
            .iter()
            .filter_map(|(input, output)| Some((input.to_string(), output.parse().ok()?)))
            .collect(),
    }
}
