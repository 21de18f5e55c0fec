//! The path of the value being read, kept on the stack until something needs it.

use crate::rules::{Path, Segment};

/// A longer key is cut in a path, since every issue below it holds a copy.
const MAX_KEY: usize = 256;

#[derive(Clone, Copy)]
pub enum Place<'a> {
    Root,
    Key(&'a Place<'a>, &'a str),
    Index(&'a Place<'a>, usize),
    Below(&'a Place<'a>, &'a [Segment]),
}

impl<'a> Place<'a> {
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    pub fn below(&'a self, segments: &'a [Segment]) -> Self {
        Self::Below(self, segments)
    }

    pub fn path(&self) -> Path {
        let mut segments = Vec::new();
        let mut place = self;
        loop {
            place = match *place {
                Self::Root => return segments.into_iter().rev().collect(),
                Self::Key(parent, key) => {
                    segments.push(Segment::Key(key.chars().take(MAX_KEY).collect()));
                    parent
                }
                Self::Index(parent, index) => {
                    segments.push(Segment::Index(index));
                    parent
                }
                Self::Below(parent, below) => {
                    segments.extend(below.iter().rev().cloned());
                    parent
                }
            };
        }
    }
}
