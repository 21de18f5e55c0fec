//! The finished items of a root list, as clean JSON.

use std::collections::VecDeque;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Items {
    json: String,
    spans: VecDeque<Range<usize>>,
}

impl Items {
    pub fn push(&mut self, json: &str) {
        if self.spans.is_empty() {
            self.json.clear();
        }
        self.spans.push_back(self.json.len()..self.json.len() + json.len());
        self.json.push_str(json);
    }

    pub fn pop(&mut self) -> Option<&str> {
        self.json.get(self.spans.pop_front()?)
    }
}
