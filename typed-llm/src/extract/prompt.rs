//! Every word that the loop says to a model.
//!
//! The input is always a turn of its own, so no delimiter surrounds it and none can be forged.

use std::fmt::Write;
use std::io;

use serde::Serialize;
use serde_json::Value;

use super::form::{Channel, Form};
use super::settings::{Answer, Settings};
use super::{InvalidReply, SchemaStyle, found};
use crate::model::Message;
use crate::schema::Schema;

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

const INVALID: &str = "That is not a valid answer: ";
const UNKNOWN_KEYS: &str = "Your JSON has unknown keys: ";
const RESULTS: &str = "Tool results: ";

/// Whether a user turn of a continued conversation was the loop's, and so may quote the model.
pub(super) fn is_own(text: &str) -> bool {
    [INVALID, UNKNOWN_KEYS, RESULTS].iter().any(|opening| text.starts_with(opening))
}

/// The system message and few-shot turns. They are the same for every input, so a cache can hold them.
pub(super) fn preamble(settings: &Settings<'_>, form: &Form<'_>, own: &[Message]) -> Vec<Message> {
    let mut system = String::new();
    let mut paragraph = |text: &str| {
        if !text.is_empty() {
            system += if system.is_empty() { "" } else { "\n\n" };
            system += text.trim_end();
        }
    };
    paragraph(settings.system.as_deref().unwrap_or_default());
    own.iter().for_each(|message| paragraph(&message.text()));
    paragraph(&instruction(settings, form));

    let mut turns = Vec::new();
    let examples = || settings.schema.shots().iter().chain(&settings.examples);
    // Examples that all hold a value would teach that there always is one.
    if form.asks_if_found
        && examples().next().is_some()
        && examples().all(|(_, answer)| !answer.is_null())
    {
        turns.extend([Message::user("Lorem ipsum dolor sit amet."), Message::assistant(found::NO)]);
    }
    for (input, answer) in examples() {
        // A made-up call lacks the signature that some providers demand, so tools get no turns.
        match form.written(answer) {
            Some(answer) => turns.extend([Message::user(input), Message::assistant(answer)]),
            None => {
                let (input, answer) = (one_line(input), one_line(answer));
                paragraph(&format!("For the input {input} the answer is {answer}"));
            }
        }
    }
    if !system.is_empty() {
        turns.insert(0, Message::system(system));
    }
    turns
}

fn instruction(settings: &Settings<'_>, form: &Form<'_>) -> String {
    let (schema, style) = (&settings.schema, settings.schema_style);
    let mut text = String::with_capacity(256);
    if form.asks_if_found {
        let name = schema.name();
        return format!(
            "Decide whether the user's text contains a {name}.\n{}\nIf it does not, reply {}. If it \
             does, reply {{\"found\": true, \"value\": <the {name}>}}.",
            describe(schema, style),
            found::NO,
        );
    }
    if form.route.prompted_tools {
        text += "You can call these tools.\n\n";
        for tool in &settings.tools {
            let arguments = describe(&tool.schema, style);
            let _ = writeln!(
                text,
                "Tool {}: {}\nArguments:\n{arguments}\n",
                tool.name, tool.description
            );
        }
        text += "Reply with one JSON object and nothing else. To call tools, in order, reply\n\
                 {\"tool_calls\": [{\"tool\": \"<name>\", \"arguments\": {...}}]}\n\
                 and you will be sent their results. ";
        if schema.is_text() {
            return text
                + "To speak to the user, reply\n{\"value\": \"<your message to the user>\"}";
        }
        let _ = writeln!(
            text,
            "To answer, reply\n{{\"value\": <answer>}}\nThe answer's type:\n{}",
            describe(schema, style)
        );
    } else {
        match form.channel {
            Channel::Text => return text,
            Channel::Calls { tools, .. } => {
                text +=
                    if settings.tools.is_empty() { "Answer" } else { "When you are done, answer" };
                text += if tools.len() == 1 {
                    " with one call to "
                } else {
                    " with one call to one of "
                };
                text.extend(
                    tools.iter().enumerate().flat_map(|(index, tool)| {
                        [if index == 0 { "" } else { ", " }, tool.name()]
                    }),
                );
                text += ".\n";
            }
            Channel::Json { shown: true, .. } => text += "Answer in JSON.\n",
            Channel::Json { shown: false, .. } => {
                text += if form.framing().wrapped {
                    "Reply with the JSON object {\"value\": <answer>} and nothing else. The answer's type:\n"
                } else {
                    "Reply with JSON of this type and nothing else:\n"
                };
                let _ = writeln!(text, "{}", describe(schema, style));
            }
        }
    }
    if schema.is_optional() {
        text += "If the input holds no such thing, do not invent one: ";
        text += match form.none_tool() {
            Some(_) => "call the tool that says so.\n",
            None => "the answer is null.\n",
        };
    }
    text + "Give no value for an optional field that the input says nothing about."
}

fn describe(schema: &Schema, style: SchemaStyle) -> std::borrow::Cow<'_, str> {
    match style {
        SchemaStyle::TypeScript => schema.typescript().trim_end().into(),
        SchemaStyle::JsonSchema => schema.json().to_string().into(),
    }
}

pub(super) fn again(form: &Form<'_>) -> &'static str {
    match form.channel {
        Channel::Text => "Please answer.",
        Channel::Calls { .. } => "Give the whole corrected answer in exactly one tool call.",
        Channel::Json { .. } => "Reply with the whole corrected JSON and nothing else.",
    }
}

pub(super) fn repair(invalid: &InvalidReply, form: &Form<'_>, may_decline: bool) -> String {
    let mut text = format!("{INVALID}{}\n{}", invalid.feedback(), again(form));
    if may_decline {
        text += " If the input does not give a required value, do not guess: ";
        let _ = match form.channel {
            Channel::Calls { .. } => write!(text, "call {DECLINE_TOOL}."),
            _ if form.asks_if_found => write!(text, "reply {}.", found::NO),
            _ => write!(text, "reply {{\"value\": null}}."),
        };
    }
    text
}

pub(super) fn correct<'k>(
    invalid: &InvalidReply,
    form: &Form<'_>,
    keys: impl Iterator<Item = (&'k str, String)>,
    may_decline: bool,
) -> String {
    let how = match form.channel {
        Channel::Calls { .. } => format!("Call {CORRECT_TOOL}"),
        _ => "Reply".to_owned(),
    };
    let keys = keys.map(|(key, path)| format!("{}: <the value of {path}>", one_line(&key)));
    format!(
        "{INVALID}{}\nThe rest is kept, so do not repeat it. {how} with only \
         this JSON object: {{{}}}{}",
        invalid.feedback(),
        keys.collect::<Vec<_>>().join(", "),
        if may_decline {
            "\nIf the input does not give a missing value, write null for it."
        } else {
            ""
        },
    )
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
