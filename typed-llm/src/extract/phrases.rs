//! What the loop says to a model whatever the strategy, and how it writes JSON.

use std::io;

use serde::Serialize;
use serde_json::Value;

use super::answer::Answer;

pub(super) const DECLINE_TOOL: &str = "cannot_answer";
pub(super) const DECLINE_DESCRIPTION: &str = "Says that the input does not hold what is required.";
pub(super) const CORRECT_TOOL: &str = "correct_fields";
pub(super) const CORRECT_DESCRIPTION: &str = "Corrects the invalid fields of the last answer.";

pub(super) const ACCEPTED: &str = "Recorded.";
pub(super) const RUN_ENDED: &str = "Not carried out: the run ended.";
pub(super) const INTERRUPTED: &str = "The run ended while this call ran; its effect is unknown.";
pub(super) const CUT_OFF: &str = "Not run: the reply was cut off at the token limit. Be briefer.";
pub(super) const PREMATURE: &str =
    "Your answer was not recorded, because it came before the tool results. Now answer again.";

pub(super) const INVALID: &str = "That is not a valid answer: ";
const UNKNOWN_KEYS: &str = "Your JSON has unknown keys: ";
const RESULTS: &str = "Tool results: ";

/// Whether a user turn of a continued conversation was the loop's, and so may quote the model.
pub(super) fn is_own(text: &str) -> bool {
    [INVALID, UNKNOWN_KEYS, RESULTS].iter().any(|opening| text.starts_with(opening))
}

pub(super) fn results(results: &[Value]) -> String {
    format!("{RESULTS}{}", one_line(&results))
}

/// Asks about unknown keys, in an answer or in a tool's arguments.
pub(super) fn doubt(answer: &Answer) -> String {
    let keys: Vec<_> =
        answer.doubts().take(20).map(|repair| format!("`{}`", repair.path())).collect();
    format!(
        "{UNKNOWN_KEYS}{}. If one was meant for a field that you left out, use that field's exact \
         name; otherwise drop it. Send the whole JSON again in the same way.",
        keys.join(", ")
    )
}

/// JSON on one line with a space after each `:` and `,`, which is how models write it.
pub(super) fn one_line(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    let written = value.serialize(&mut serde_json::Serializer::with_formatter(&mut json, Spaced));
    written
        .ok()
        .and_then(|()| String::from_utf8(json).ok())
        .unwrap_or_else(|| Value::Null.to_string())
}

struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_array_value<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_key<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
