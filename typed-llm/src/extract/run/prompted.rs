//! Tool calls and results as text, for models that have no tool calling.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use serde_json::json;
use serde_json::value::RawValue;

use super::Run;
use super::verdict::{Flaw, Turn, Verdict, arguments};
use crate::LlmOutput;
use crate::extract::patch::Draft;
use crate::extract::{InvalidReply, Strategy, phrases};
use crate::model::{Message, Part, Role, ToolCall};
use crate::parse::Framing;

/// The keys that only a call would have.
const CALL_KEYS: [&str; 4] = ["calls", "tool_calls", "tool", "arguments"];

/// One of those keys, in any spelling that the parser reads.
static CALL_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r#"(?i)[{{,，]\s*\W?({})\W?\s*[:：]"#, CALL_KEYS.join("|"));
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(LlmOutput)]
struct Calls {
    #[llm(rename = "tool_calls", alias = "calls")]
    calls: Vec<Call>,
    value: Option<Box<RawValue>>,
}

#[derive(LlmOutput)]
#[llm(deny_unknown_fields)]
struct Call {
    #[llm(alias = "name")]
    tool: String,
    #[llm(alias = "args", alias = "parameters")]
    arguments: Option<Box<RawValue>>,
}

impl<'r> Run<'r> {
    /// Judges a reply that calls tools or tries to, or that is prose where text is due.
    pub(super) fn judge_prompted(&self, text: &str) -> Option<Verdict<'r>> {
        let start = text.trim_start();
        if !CALL_KEY.is_match(text) {
            let is_prose = self.settings.schema.is_text()
                && !(start.starts_with(['{', '`']) && text.contains("value"));
            return is_prose.then(|| self.judge_prose(text));
        }
        let is_known =
            |call: &Call| self.settings.tools.iter().any(|tool| tool.name() == call.tool);
        let Calls { calls, value } = match self.tool_parser.parse::<Calls>(text) {
            Ok(turn) if !turn.calls.is_empty() => turn,
            Ok(_) => return None,
            Err(error) => match self.bare_calls(text) {
                Some(calls) if !calls.is_empty() && calls.iter().all(is_known) => {
                    Calls { calls, value: None }
                }
                // A lenient type could take a broken call for its value.
                _ if self.is_plainly_an_answer(text) => return None,
                _ => return Some(Flaw::new(InvalidReply::Parse(error)).into()),
            },
        };
        let call = |(number, call): (usize, Call)| {
            let arguments = call.arguments.as_deref().map_or("{}", RawValue::get);
            ToolCall::new(format!("call_{number}"), call.tool, arguments)
        };
        let beside = value.map(|value| {
            let framing = Framing { wrapped: false, ..self.form.framing() };
            Box::new(self.judge_answer(Draft { text: value.get(), framing, wire: None }))
        });
        let calls = (self.record.tool_runs.len() + 1..).zip(calls).map(call).collect();
        Some(Verdict::Calls(Turn { calls, prompted: true, beside, cut_off: false }))
    }

    /// A list of calls, or one call, with no object around it.
    fn bare_calls(&self, text: &str) -> Option<Vec<Call>> {
        let parser = &self.tool_parser;
        parser.parse(text).or_else(|_| parser.parse(text).map(|call: Call| vec![call])).ok()
    }

    /// Whether the keys of a call occur only deeper in the reply.
    fn is_plainly_an_answer(&self, text: &str) -> bool {
        let object = self.tool_parser.parse::<BTreeMap<String, Box<RawValue>>>(text);
        object
            .is_ok_and(|object| !object.keys().any(|key| CALL_KEYS.contains(&&*key.to_lowercase())))
    }

    /// Rewrites native calls and results in the history as text, if the model is offered no tools
    /// and may not understand them.
    pub(super) fn flatten_history(&mut self) {
        let route = self.form.route;
        let understood = self.router.profile.tools && !route.prompted_tools;
        if understood || route.strategy == Strategy::Tool {
            return;
        }
        let history = &mut self.request.messages[self.preamble_len..];
        for message in &mut history[self.flattened..] {
            if let Some(text) = flattened(message, |name| self.form.output_tool(name).is_some()) {
                *message = text;
            }
        }
        self.flattened = history.len();
    }
}

fn flattened(message: &Message, is_output: impl Fn(&str) -> bool) -> Option<Message> {
    if message.role == Role::Tool {
        let answers = message.parts.iter().filter_map(|part| match part {
            Part::ToolResult(result) => Some((&*result.name, &*result.content, result.is_error)),
            _ => None,
        });
        return Some(Message::user(results(answers)));
    }
    let text = match message.tool_calls().collect::<Vec<_>>().as_slice() {
        [] => return None,
        [answer] if is_output(&answer.name) => answer.arguments.clone(),
        calls => {
            let call = |call: &&ToolCall| {
                let written = serde_json::from_str::<&RawValue>(arguments(call));
                let arguments = written
                    .map_or_else(|_| phrases::one_line(&call.arguments), |raw| raw.get().into());
                format!(
                    "{{\"tool\": {}, \"arguments\": {arguments}}}",
                    phrases::one_line(&call.name)
                )
            };
            format!(
                "{{\"tool_calls\": [{}]}}",
                calls.iter().map(call).collect::<Vec<_>>().join(", ")
            )
        }
    };
    let said = message.text();
    Some(Message::assistant(if said.is_empty() { text } else { format!("{said}\n{text}") }))
}

/// Each result is a JSON string, so nothing that a tool returns can pose as another result.
pub(super) fn results<'t>(results: impl Iterator<Item = (&'t str, &'t str, bool)>) -> String {
    let result = |(tool, text, failed)| json!({"tool": tool, (if failed { "error" } else { "result" }): text});
    phrases::results(&results.map(result).collect::<Vec<_>>())
}
