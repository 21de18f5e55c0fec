//! Field repair: asks for the few bad values of a long answer, and splices them in.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::compose::{Composer, nullable, object};
use super::form::{Channel, Form};
use super::{InvalidReply, Strategy, phrases, prompt};
use crate::model::{Request, ToolChoice, ToolDefinition};
use crate::parse::{Framing, IssueKind, ParseError, Parser};
use crate::schema::WireSchema;
use crate::{Path, Segment};

/// A shorter answer is as cheap to write again.
const MIN_ANSWER_BYTES: usize = 600;
const MAX_FIELDS: usize = 16;

/// The text of an answer, valid or not.
#[derive(Clone)]
pub(super) struct Draft<'r, Text = String> {
    pub text: Text,
    pub framing: Framing,
    /// The schema that it was written to, if any.
    pub wire: Option<&'r WireSchema>,
}

impl<'r, Text> Draft<'r, Text> {
    pub fn with_text<Other>(&self, text: Other) -> Draft<'r, Other> {
        Draft { text, framing: self.framing, wire: self.wire }
    }
}

struct Field {
    /// The field's name in the correction.
    key: String,
    path: Path,
    missing: bool,
}

pub(super) struct Patch<'r> {
    draft: Draft<'r>,
    error: ParseError,
    fields: Vec<Field>,
}

/// What the reply to a request for corrections is.
pub(super) enum Correction<'r> {
    /// The old answer with the new values in it.
    Merged(Draft<'r>),
    /// The input does not give a missing value.
    Declined,
    /// The model wrote the whole answer again.
    Whole,
    /// Neither: the old issues stand.
    Unusable(ParseError),
}

impl<'r> Patch<'r> {
    /// Changes the request to ask for corrections only, if that saves much and can be done.
    pub fn request(
        draft: Draft<'r>,
        error: &ParseError,
        form: &Form<'_>,
        request: &mut Request,
    ) -> Option<Self> {
        let spans = error.issues().iter().filter(|issue| issue.kind() != IssueKind::Missing);
        let bad_bytes: usize = spans.map(|issue| issue.span().len()).sum();
        let paths = error.patchable_paths()?;
        let size = draft.text.len();
        if size < MIN_ANSWER_BYTES || paths.len() > MAX_FIELDS || bad_bytes > size / 4 {
            return None;
        }
        let mut fields = Vec::<Field>::new();
        for path in paths {
            let key = dotted(path).filter(|key| fields.iter().all(|field| field.key != *key));
            let mut issues = error.issues().iter().filter(|issue| issue.path() == path);
            fields.push(Field {
                key: key.unwrap_or_else(|| format!("field-{}", fields.len() + 1)),
                path: path.clone(),
                missing: issues.any(|issue| issue.kind() == IssueKind::Missing),
            });
        }
        let patch = Self { draft, error: error.clone(), fields };
        if matches!(form.route.strategy, Strategy::Provider | Strategy::Tool) {
            patch.constrain(form, request)?;
        }
        Some(patch)
    }

    fn constrain(&self, form: &Form<'_>, request: &mut Request) -> Option<()> {
        let mut composer = Composer::default();
        let root = composer.embed_value(self.draft.wire?);
        let property = |field: &Field| {
            let schema = composer.descend(&root, field.path.segments())?;
            Some((field.key.clone(), if field.missing { nullable(schema) } else { schema }))
        };
        let properties: Vec<_> = self.fields.iter().map(property).collect::<Option<_>>()?;
        let schema = composer.finish(object(properties));
        if let Channel::Calls { strict, .. } = form.channel {
            let tool =
                ToolDefinition::new(phrases::CORRECT_TOOL, phrases::CORRECT_DESCRIPTION, schema);
            if form.route.forced {
                request.tool_choice = ToolChoice::Named(tool.name.clone());
            }
            request.tools.push(tool.strict(strict));
        } else {
            form.demand(request, schema);
        }
        Some(())
    }

    pub fn prompt(&self, invalid: &InvalidReply, form: &Form<'_>) -> String {
        let keys = self.fields.iter().map(|field| (field.key.as_str(), field.path.to_string()));
        prompt::correct(invalid, form, keys, self.fields.iter().any(|field| field.missing))
    }

    pub fn draft(&self) -> &Draft<'r> {
        &self.draft
    }

    pub fn read(&self, reply: &str) -> Correction<'r> {
        self.merge(reply).unwrap_or_else(|| {
            // A short reply that reads as a whole answer would drop all that was right before.
            if reply.len() >= self.draft.text.len() / 2 {
                Correction::Whole
            } else {
                Correction::Unusable(self.error.clone())
            }
        })
    }

    fn merge(&self, reply: &str) -> Option<Correction<'r>> {
        let given: BTreeMap<String, Box<RawValue>> = Parser::new().parse(reply).ok()?;
        if given.len() != self.fields.len() {
            return None;
        }
        let value = |field: &Field| {
            let value = given.get(&field.key).or_else(|| given.get(&field.path.to_string()));
            value.map(|value| value.get())
        };
        if self.fields.iter().any(|field| field.missing && value(field) == Some("null")) {
            return Some(Correction::Declined);
        }
        let values: Vec<_> = self.fields.iter().map(value).collect::<Option<_>>()?;
        let text = self.error.patch(&self.draft.text, |path| {
            Some(values[self.fields.iter().position(|field| field.path == *path)?])
        })?;
        Some(Correction::Merged(Draft { text, ..self.draft }))
    }
}

/// `lines.3.quantity`, if every provider takes that as a property's name.
fn dotted(path: &Path) -> Option<String> {
    let steps = path.segments().iter().map(|segment| match segment {
        Segment::Key(key) => key.clone(),
        Segment::Index(index) => index.to_string(),
    });
    let key = steps.collect::<Vec<_>>().join(".");
    let is_plain = key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'));
    (is_plain && (1..=64).contains(&key.len())).then_some(key)
}
