//! What the loop says to a model to get an answer in a given form.
//!
//! The input is always a turn of its own, so no delimiter surrounds it and none can be forged.

use std::fmt::Write;

use super::form::{Channel, Form};
use super::phrases::{CORRECT_TOOL, DECLINE_TOOL, INVALID, one_line};
use super::settings::Settings;
use super::{InvalidReply, SchemaStyle, found};
use crate::model::Message;
use crate::schema::Schema;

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
