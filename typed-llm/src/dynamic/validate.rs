//! The `jsonschema` crate has the last word on a schema, and on every value.

use std::sync::Arc;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, EmailOptions, ValidationError, Validator};
use serde_json::Value;

use crate::parse::plan::FinalCheck;
use crate::rules::{Invalid, Path, Segment};
use crate::schema::SchemaError;

const MAX_DEPTH: usize = 128;

/// More than a model can be asked to mend at once.
const MAX_COMPLAINTS: usize = 100;

pub(super) fn compile(schema: &Value) -> Result<Validator, SchemaError> {
    if is_deeper(schema, MAX_DEPTH) {
        return Err(SchemaError::new(
            "",
            format!("the schema is nested over {MAX_DEPTH} levels deep"),
        ));
    }
    // By default `Name <a@example.com>` would pass for an address.
    let addresses = || EmailOptions::default().without_display_text();
    let options = || {
        jsonschema::options()
            .offline()
            .should_validate_formats(true)
            .with_email_options(addresses())
    };
    let built = options().build(schema).or_else(|error| match schema.get("$schema") {
        // A schema that names no draft may be written in the older one.
        None => options().with_draft(Draft::Draft7).build(schema).map_err(|_| error),
        Some(_) => Err(error),
    });
    built.map_err(|error| match error.kind() {
        Kind::Referencing(cause) => {
            let cause = cause.to_string();
            let message = format!(
                "a reference leads outside the schema, and nothing is ever fetched: {cause}"
            );
            SchemaError::new(reference_in(schema, &cause).unwrap_or_default(), message)
        }
        _ => SchemaError::new(
            error.instance_path().as_str(),
            format!("invalid JSON Schema: {}", error.masked_with("this")),
        ),
    })
}

fn is_deeper(json: &Value, levels: usize) -> bool {
    let inside = |part| levels == 0 || is_deeper(part, levels - 1);
    match json {
        Value::Array(items) => items.iter().any(inside),
        Value::Object(members) => members.values().any(inside),
        _ => false,
    }
}

/// A pointer to the reference that `message` quotes.
fn reference_in(json: &Value, message: &str) -> Option<String> {
    let is_quoted = |target: &str| {
        let mut halves = target.split('#').filter(|half| !half.is_empty());
        halves.next().is_some_and(|half| message.contains(&format!("{half}'")))
    };
    match json {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(format!("/{index}{}", reference_in(item, message)?))),
        Value::Object(members) => members.iter().find_map(|(key, value)| {
            let rest = match value.as_str() {
                Some(target) => (key.starts_with('$') && is_quoted(target)).then(String::new),
                None => reference_in(value, message),
            };
            Some(format!("/{}{}", key.replace('~', "~0").replace('/', "~1"), rest?))
        }),
        _ => None,
    }
}

pub(super) fn final_check(validator: Arc<Validator>) -> FinalCheck {
    Box::new(move |json| {
        let value = json.parse::<Value>()?;
        if validator.is_valid(&value) {
            return Ok(());
        }
        let mut complaints = Vec::new();
        validator
            .iter_errors(&value)
            .take(MAX_COMPLAINTS)
            .for_each(|error| complain(&error, &value, &mut complaints));
        Err(Invalid { complaints })
    })
}

fn complain(error: &ValidationError<'_>, root: &Value, complaints: &mut Vec<(Path, String)>) {
    if let Kind::AnyOf { context } | Kind::OneOfNotValid { context } = error.kind() {
        // "Fits no alternative" helps nobody where only one of them is of this type and tag.
        let is_another_form = |error: &ValidationError<'_>| {
            matches!(error.kind(), Kind::Type { .. } | Kind::Constant { .. })
        };
        let mut meant = context.iter().filter(|errors| !errors.iter().any(is_another_form));
        if let (Some(errors), None) = (meant.next(), meant.next())
            && !errors.is_empty()
        {
            return errors
                .iter()
                .take(MAX_COMPLAINTS)
                .for_each(|error| complain(error, root, complaints));
        }
    }
    let mut here = root;
    let mut segments = Vec::new();
    // A pointer does not say whether `0` is a key or a position.
    for token in error.instance_path().as_str().split('/').skip(1) {
        let key = token.replace("~1", "/").replace("~0", "~");
        let index = key.parse().ok().filter(|_| here.is_array());
        here = index.map_or(&here[&key], |index: usize| &here[index]);
        segments.push(index.map_or(Segment::Key(key), Segment::Index));
    }
    if let Kind::Required { property: Value::String(key) } = error.kind() {
        segments.push(Segment::Key(key.clone()));
    }
    complaints.push((segments.into_iter().collect(), error.masked_with("the value").to_string()));
}
