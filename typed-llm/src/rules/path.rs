//! The place of a value inside an answer.

use std::fmt::{self, Write};

use super::shorten;

/// Where a value lies in the answer. Displays as `lines[1].quantity`, or `""` for the whole reply.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Segment>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// A field's wire name, or a map's key.
    Key(String),
    /// A position in a list or tuple.
    Index(usize),
}

impl Path {
    /// The steps from the root.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Whether this is the whole reply.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

/// Reads the form that `Display` writes. A key with a dot or bracket in it needs [`Segment`]s.
impl From<&str> for Path {
    fn from(text: &str) -> Self {
        let steps = text.split(['.', '[']).filter(|step| !matches!(*step, "" | "]"));
        steps
            .map(|step| match step.strip_suffix(']').and_then(|index| index.parse().ok()) {
                Some(index) => Segment::Index(index),
                None => Segment::Key(step.to_owned()),
            })
            .collect()
    }
}

impl From<String> for Path {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(text, "[{index}]")?,
                Segment::Key(key) => {
                    if position > 0 {
                        text.push('.');
                    }
                    // A map's key is the model's text, and may be printed to a terminal.
                    text.push_str(&shorten(key, usize::MAX));
                }
            }
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl PartialEq<str> for Path {
    fn eq(&self, other: &str) -> bool {
        self.to_string().as_str() == other
    }
}

impl PartialEq<&str> for Path {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl serde::Serialize for Path {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
