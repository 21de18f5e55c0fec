//! An `Option` for the embedded model, as `{"found": false}` or `{"found": true, "value": …}`.
//!
//! Given the choice between `null` and `{`, a small model opens the object and has to invent its
//! fields. Asked yes or no first, it mostly gets that right. The grammar fixes the spelling.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::compose::{Composer, object};
use crate::schema::WireSchema;

pub(super) const NO: &str = r#"{"found": false}"#;
const YES: &str = r#"{"found": true,"#;

pub(super) fn schema(wire: &WireSchema) -> Arc<RawValue> {
    let mut composer = Composer::default();
    let no = object([("found", json!({"const": false}))]);
    let yes = object([("found", json!({"const": true})), ("value", composer.embed_value(wire))]);
    composer.finish(json!({"anyOf": [no, yes]}))
}

pub(super) fn frame(answer: Value) -> Value {
    if answer.is_null() { json!({"found": false}) } else { json!({"found": true, "value": answer}) }
}

/// The reply, or its beginning, as `{"value": …}`. `None` while it is too short to tell.
pub(super) fn unframe(reply: &str) -> Option<String> {
    match reply.strip_prefix(YES) {
        Some(rest) => Some(format!("{{{rest}")),
        None if reply == NO => Some(r#"{"value": null}"#.to_owned()),
        None if YES.starts_with(reply) || NO.starts_with(reply) => None,
        None => Some(reply.to_owned()),
    }
}
