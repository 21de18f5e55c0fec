//! Puts what the lenient reader has read into a partial value.

use std::borrow::Cow;
use std::slice::Iter;

use crate::output::{Seed, Slot};
use crate::parse::bind::{Log, Op, Start};
use crate::parse::syntax::decode_into;

/// The slot that `route`, a field index for each level, leads to from the root's.
pub(super) fn slot_at<'a>(root: &'a mut dyn Slot, route: &[usize]) -> Option<&'a mut dyn Slot> {
    route.iter().try_fold(root, |slot, &index| slot.latest()?.slot(index))
}

impl From<Start> for Seed<'_> {
    fn from(start: Start) -> Self {
        match start {
            Start::List => Self::List,
            Start::Map => Self::Map,
            Start::Variant(index) => Self::Variant(index),
        }
    }
}

/// Fills `slot` with the one value in `log`.
pub(super) fn fill(slot: &mut dyn Slot, key: &str, log: &Log) {
    let mut ops = log.ops.iter();
    if let Some(first) = ops.next() {
        value(Some(slot), key, first, &mut ops, &log.json);
    }
}

/// With no slot, the value's steps are passed over.
fn value(slot: Option<&mut dyn Slot>, key: &str, first: &Op, ops: &mut Iter<'_, Op>, json: &str) {
    let mut builder = match first {
        Op::Leaf(span) => {
            return slot
                .zip(json.get(span.clone()))
                .map_or((), |(slot, json)| leaf(slot, key, json));
        }
        Op::Open(start) => slot.and_then(|slot| slot.fill(key, (*start).into())),
        _ => return,
    };
    let (mut field, mut key) = (0, "");
    while let Some(op) = ops.next() {
        match op {
            Op::Close => return,
            Op::Enter(index) => field = *index,
            Op::Key(name) => key = name,
            _ => {
                value(builder.as_mut().and_then(|builder| builder.slot(field)), key, op, ops, json)
            }
        }
    }
}

fn leaf(slot: &mut dyn Slot, key: &str, json: &str) {
    let Some(content) = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        slot.fill(key, Seed::Scalar(json));
        return;
    };
    let mut text = Cow::Borrowed(content);
    if content.contains('\\') {
        let mut decoded = String::with_capacity(content.len());
        // The JSON is clean, so its escapes are too.
        let _ = decode_into(content, &mut decoded);
        text = decoded.into();
    }
    slot.fill(key, Seed::Text(&text));
}
