//! Reads a provider's error, and decides what kind it is.
//!
//! Providers agree on little more than the status, so the rest is told by their words.

use std::cell::LazyCell;
use std::time::Duration;

use memchr::memmem;
use serde_json::Value;

use crate::model::{Mechanism, ModelError, ModelErrorKind, OutputFormat, Request, ToolChoice};

const BAD_KEY: &[&str] =
    &["api key not valid", "incorrect api key", "api key expired", "authentication_error"];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "insufficient balance",
    "credit balance",
    "available credits",
    "billing_hard_limit",
    "billing_error",
    "arrearage",
    "spend limit",
    "spend_limit",
    "spend cap",
    "spending limit",
    "spending cap",
    "usage limit",
    "perday",
];
const TOO_LONG: &[&str] = &[
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "maximum prompt length",
    "maximum model length",
    "input token count",
    "range of input length",
    "reduce the length of the messages",
];
const FILTERED: &[&str] =
    &["content_filter", "content_policy", "data_inspection_failed", "invalid_prompt", "flagged"];
const INVALID_OUTPUT: &[&str] = &[
    "tool_use_failed",
    "json_validate_failed",
    "output_parse_failed",
    "error parsing tool call",
    "failed to parse tool call",
    "does not match the expected",
];
const BAD_SCHEMA: &[&str] = &[
    "invalid schema",
    "invalid json schema",
    "invalid_json_schema",
    "invalid_function_parameters",
    "unsupported json schema",
    "schema contains",
    "schemas contain",
    "schema is too",
    "schema conversion",
    "input_schema",
    "format.schema",
    "response_schema",
    "response_json_schema",
    "responsejsonschema",
    "function_declarations[",
    "too many states",
    "too many strict tools",
    "grammar",
];
const REFUSES: &[&str] = &[
    "not support",
    "n't support",
    "unsupported",
    "unavailable",
    "not available",
    "not allowed",
    "not permitted",
    "not enabled",
    "not compatible",
    "incompatible",
    "cannot be",
    "may not be",
    "requires",
    "unknown",
    "unrecognized",
    "must be one of",
    "input should be",
    "no endpoints found",
];
const FORCING: &[&str] = &["tool_choice", "tool choice", "forced tool", "forced function"];
const FORMAT: &[&str] = &[
    "response_format",
    "response format",
    "text.format",
    "output_config.format",
    "output format",
    "structured output",
    "json_schema",
    "json_object",
    "json mode",
    "response mime type",
];
const TOOLS: &[&str] = &["tools", "tool use", "tool call", "tool choice", "function call"];

/// An error body, or an error event inside a stream.
pub(in crate::model) struct Failure<'a> {
    pub status: u16,
    pub body: &'a str,
    pub has_retry_after: bool,
    pub model: &'a str,
}

impl Failure<'_> {
    pub fn into_error(self, request: &Request) -> ModelError {
        let root: Value = serde_json::from_str(self.body).unwrap_or_default();
        // Gemini wraps some errors in an array, and Responses reports them inside the response.
        let root = root.get(0).or(root.get("response")).unwrap_or(&root);
        let error = [&root["error"], &root["choices"][0]["error"]];
        let error = error.into_iter().find(|error| error.is_object()).unwrap_or(root);
        let message = self.message(error);
        let label = |key| match &error[key] {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let [code, kind, status, param] = ["code", "type", "status", "param"].map(label);
        let details = [&error["details"], &error["metadata"]["raw"]].map(Value::to_string);
        let labels = [&code, &kind, &status, &param].into_iter().flatten().chain(&details);
        let words = labels.fold(message.clone(), |all, label| all + "\n" + label).to_lowercase();

        let inner =
            ["status_code", "code"].into_iter().find_map(|key| label(key)?.parse::<u64>().ok());
        let effective = match (self.status, inner) {
            (200..300, Some(inner @ 400..600)) => inner as u16,
            (200..300, _) => status_in_words(&words),
            (status, _) => status,
        };
        let mut failure = ModelError::new(self.classify(effective, &words, request), message);
        if effective == 409 {
            failure.0.retryable = true;
        }
        failure.0.code = code.or(kind).or(status);
        failure.0.request_id = root["request_id"].as_str().map(String::from);
        failure.0.generation = error["failed_generation"].as_str().map(String::from);
        failure.0.retry_after = error["details"].as_array().and_then(|all| retry_delay(all));
        failure
    }

    fn message(&self, error: &Value) -> String {
        let message = ["message", "detail", "error"].iter().find_map(|key| match &error[key] {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        });
        let title = || Some(self.body.split_once("<title>")?.1.split_once("</title>")?.0);
        match (message, error["metadata"]["raw"].as_str()) {
            (Some(message), Some(upstream)) => format!("{message}: {upstream}"),
            (Some(message), None) => message,
            _ if self.body.trim().is_empty() => "the server gave no reason".into(),
            _ => title().unwrap_or(self.body).trim().into(),
        }
    }

    fn classify(&self, status: u16, words: &str, request: &Request) -> ModelErrorKind {
        use ModelErrorKind as Kind;
        let sent = LazyCell::new(|| {
            let texts = request.messages.iter().map(|message| message.text());
            texts.fold(self.model.to_owned(), |all, text| all + "\n" + &text).to_lowercase()
        });
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| is_said(phrase, words, || &sent));
        match status {
            401 => Kind::Auth,
            402 => Kind::Quota,
            429 if self.has_retry_after && !says(&["insufficient_quota"]) => Kind::RateLimit,
            400 | 403 | 429 if says(QUOTA) => Kind::Quota,
            429 => Kind::RateLimit,
            408 => Kind::Timeout,
            413 => Kind::ContextLength,
            400..=500 if says(INVALID_OUTPUT) => Kind::InvalidGeneration,
            400..500 if says(BAD_KEY) => Kind::Auth,
            400..=500 if says(TOO_LONG) => Kind::ContextLength,
            400..500 if says(FILTERED) => Kind::ContentFilter,
            403 | 407 => Kind::Auth,
            // llama.cpp reports some permanent faults as 500.
            500 if !says(&["--jinja", "not support", "schema conversion"]) => Kind::Server,
            502.. => Kind::Server,
            _ => refused_part(says, request).unwrap_or_else(|| {
                let missing = status == 404 || says(&["model_not_found"]);
                if missing { Kind::NotFound } else { Kind::BadRequest }
            }),
        }
    }
}

/// Whether `phrase` is in the server's own `words`, and not only in its echo of what was `sent`.
fn is_said<'s>(phrase: &str, words: &str, sent: impl Fn() -> &'s str) -> bool {
    /// A phrase is an echo if this many bytes before or after it were sent with it.
    const BESIDE: usize = 6;
    const MOST_LOOKED_AT: usize = 8;
    words.match_indices(phrase).take(MOST_LOOKED_AT).any(|(at, _)| {
        let end = at + phrase.len();
        let places = [at.checked_sub(BESIDE).map(|start| start..end), Some(at..end + BESIDE)];
        let mut wider = places.into_iter().filter_map(|place| words.as_bytes().get(place?));
        !wider.any(|wider| memmem::find(sent().as_bytes(), wider).is_some())
    })
}

/// The schema or mechanism that the words refuse. Only what the request used can be the cause.
fn refused_part(says: impl Fn(&[&str]) -> bool, request: &Request) -> Option<ModelErrorKind> {
    let has_schema = matches!(request.output, OutputFormat::Schema { .. });
    let has_tools = !request.tools.is_empty();
    if (has_schema || has_tools) && says(BAD_SCHEMA) {
        return Some(ModelErrorKind::SchemaRefused);
    }
    let forced = matches!(request.tool_choice, ToolChoice::Required | ToolChoice::Named(_));
    let used = [
        (has_tools && forced, FORCING, Mechanism::ForcedTool),
        (has_schema, FORMAT, Mechanism::NativeSchema),
        (matches!(request.output, OutputFormat::Json), FORMAT, Mechanism::JsonMode),
        (has_tools, TOOLS, Mechanism::Tools),
    ];
    let (.., mechanism) = used.into_iter().find(|(used, names, _)| *used && says(names))?;
    says(REFUSES).then_some(ModelErrorKind::Unsupported(mechanism))
}

/// The status that an error inside a 200 would have had.
fn status_in_words(words: &str) -> u16 {
    let statuses = [
        ("rate_limit", 429),
        ("insufficient_quota", 429),
        ("authentication", 401),
        ("permission", 403),
        ("not_found", 404),
        ("invalid_", 400),
    ];
    let is_known = [BAD_KEY, QUOTA, TOO_LONG].concat().iter().any(|phrase| words.contains(phrase));
    let otherwise = if is_known { 400 } else { 500 };
    statuses.iter().find(|(word, _)| words.contains(word)).map_or(otherwise, |(_, status)| *status)
}

/// Gemini's form of `Retry-After`, such as `"45.8s"`.
fn retry_delay(details: &[Value]) -> Option<Duration> {
    let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
