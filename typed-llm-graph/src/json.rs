//! Reads a graph's input from JSON, and reports every field that is extra, missing or invalid.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde_json::value::RawValue;
use typed_llm::{LlmOutput, Parser};

use crate::state::{Field, Reader};

/// An input that [`invoke_json`](crate::CompiledGraph::invoke_json) can read.
///
/// `#[derive(State)]` implements it when the type of each field has `LlmOutput` or serde's
/// `Deserialize`. A struct that has `#[llm]` or `#[serde]` attributes is read whole, so that they
/// apply, and needs one of those derives itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from JSON",
    note = "derive `LlmOutput` or `Deserialize` for the type of each of its fields"
)]
pub trait FromJson: Sized {
    #[doc(hidden)]
    fn from_json(object: &mut Object<'_>) -> Option<Self>;
}

/// JSON as text or as a `serde_json::Value`.
pub trait JsonText {
    /// The document.
    fn text(&self) -> Cow<'_, str>;
}

impl JsonText for str {
    fn text(&self) -> Cow<'_, str> {
        self.into()
    }
}

impl JsonText for String {
    fn text(&self) -> Cow<'_, str> {
        self.into()
    }
}

impl JsonText for serde_json::Value {
    fn text(&self) -> Cow<'_, str> {
        self.to_string().into()
    }
}

impl<T: JsonText + ?Sized> JsonText for &T {
    fn text(&self) -> Cow<'_, str> {
        T::text(self)
    }
}

/// One thing wrong with JSON input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputIssue {
    path: String,
    message: String,
}

impl InputIssue {
    /// Where, such as `lines[1].quantity`. Empty for the document as a whole.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong there.
    pub fn message(&self) -> &str {
        &self.message
    }

    fn new(field: &str, within: &str, message: impl fmt::Display) -> Self {
        let dot =
            if field.is_empty() || within.is_empty() || within.starts_with('[') { "" } else { "." };
        Self { path: format!("{field}{dot}{within}"), message: message.to_string() }
    }
}

/// Keys and values come from outside, so they are kept short and free of control characters.
impl fmt::Display for InputIssue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let excerpt = |text| typed_llm::__private::shorten(text, 200);
        if !self.path.is_empty() {
            write!(f, "{}: ", excerpt(&self.path))?;
        }
        f.write_str(&excerpt(&self.message))
    }
}

const UNKNOWN: &str = "not a field of the input";

pub(crate) fn read<Input: FromJson>(
    text: &str,
    channels: &[Field],
) -> Result<Input, Vec<InputIssue>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut json = serde_json::Deserializer::from_str(text);
    let entries = json.deserialize_map(Entries).and_then(|entries| json.end().map(|()| entries));
    let entries = entries.map_err(|error| vec![InputIssue::new("", "", error)])?;

    let mut object = Object { text, entries, channels, issues: Vec::new() };
    let input = Input::from_json(&mut object);
    let Object { entries, mut issues, .. } = object;
    issues.extend(entries.iter().map(|(key, _)| InputIssue::new(key, "", UNKNOWN)));
    input.filter(|_| issues.is_empty()).ok_or(issues)
}

/// Reads an object as a list, in which a repeated key still shows.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// The input's object, from which the derived code takes its fields.
#[allow(missing_debug_implementations)]
pub struct Object<'a> {
    text: &'a str,
    /// Those not yet taken.
    entries: Vec<(String, &'a RawValue)>,
    channels: &'a [Field],
    issues: Vec<InputIssue>,
}

#[allow(missing_docs)]
impl<'a> Object<'a> {
    pub fn whole<T, J: ReadJson<T>>(&mut self) -> Option<T> {
        self.entries.clear();
        J::read(self.text, "", &mut self.issues)
    }

    pub fn required<T, J: ReadJson<T>>(&mut self, name: &str) -> Option<T>
    where
        T: Clone + Send + Sync + 'static,
    {
        if let Some(json) = self.take(name) {
            return J::read(json, name, &mut self.issues);
        }
        let channel = self.channels.iter().find(|channel| channel.name == name);
        let initial = channel.and_then(|channel| Some((channel.initial.as_ref()?.make)()));
        let value = Reader(&mut std::iter::once(initial)).required();
        if value.is_none() {
            self.issues.push(InputIssue::new(name, "", "missing"));
        }
        value
    }

    pub fn optional<T, J: ReadJson<Option<T>>>(&mut self, name: &str) -> Option<Option<T>> {
        self.take(name).map_or(Some(None), |json| J::read(json, name, &mut self.issues))
    }

    fn take(&mut self, name: &str) -> Option<&'a str> {
        let found: Vec<_> = self.entries.extract_if(.., |(key, _)| key == name).collect();
        if found.len() > 1 {
            self.issues.push(InputIssue::new(name, "", "given more than once"));
        }
        found.first().map(|(_, json)| json.get())
    }
}

/// Chooses a type's reader. `LlmOutput` comes first: it checks constraints, and finds every issue.
#[derive(Debug)]
pub struct Json<const IS_LLM_OUTPUT: bool>;

#[allow(missing_docs)]
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be read from JSON",
    note = "derive `LlmOutput` or `Deserialize` for it"
)]
pub trait ReadJson<T> {
    fn read(json: &str, field: &str, issues: &mut Vec<InputIssue>) -> Option<T>;
}

#[diagnostic::do_not_recommend]
impl<T: LlmOutput> ReadJson<T> for Json<true> {
    fn read(json: &str, field: &str, issues: &mut Vec<InputIssue>) -> Option<T> {
        let report = |error: typed_llm::ParseError| {
            for issue in error.issues() {
                let (path, line) = (issue.path().to_string(), issue.to_string());
                let message = line.strip_prefix(&format!("{path}: ")).unwrap_or(&line);
                issues.push(InputIssue::new(field, &path, message));
            }
        };
        Parser::new().allow_repairs(false).parse(json).map_err(report).ok()
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> ReadJson<T> for Json<false> {
    fn read(json: &str, field: &str, issues: &mut Vec<InputIssue>) -> Option<T> {
        let mut json = serde_json::Deserializer::from_str(json);
        let mut unknown = |path: serde_ignored::Path<'_>| {
            issues.push(InputIssue::new(field, &spell(&path), UNKNOWN));
        };
        let result = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
            &mut json,
            &mut unknown,
        ));
        let report = |error: serde_path_to_error::Error<serde_json::Error>| {
            let is_nested = error.path().iter().next().is_some();
            let within = if is_nested { error.path().to_string() } else { String::new() };
            // Line and column count from the field's start, which would mislead.
            let place =
                format!(" at line {} column {}", error.inner().line(), error.inner().column());
            issues.push(InputIssue::new(
                field,
                &within,
                error.inner().to_string().trim_end_matches(&place),
            ));
        };
        result.map_err(report).ok()
    }
}

/// The path as every other issue spells it: `lines[1].note`.
fn spell(path: &serde_ignored::Path<'_>) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", spell(parent)),
        Path::Map { parent, key } => match spell(parent) {
            parent if parent.is_empty() => key.clone(),
            parent => format!("{parent}.{key}"),
        },
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => spell(parent),
    }
}
