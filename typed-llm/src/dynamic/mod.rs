//! JSON Schemas that are known only at run time.

mod clean;
mod import;
mod lower;
mod merge;
mod validate;

use std::sync::Arc;

use serde_json::Value;

use crate::output::Reader;
use crate::parse::plan::Plan;
use crate::parse::{ParseError, Parser};
use crate::schema::document::Document;
use crate::schema::keywords::{alternatives, properties, referent};
use crate::schema::{Schema, SchemaError, Source, Union};
use crate::shape::Tagging;

/// A JSON Schema of draft 7 to 2020-12, compiled once. Clones share the work.
///
/// It gives a [`Schema`] to show a model and a parser with the leniency of a derived type's. Every
/// value that it returns has been validated against the schema as it was given.
///
/// ```
/// use serde_json::json;
/// use typed_llm::dynamic::JsonSchema;
///
/// let schema = JsonSchema::new(&json!({
///     "type": "object",
///     "properties": {"year": {"type": "integer", "minimum": 1888}},
///     "required": ["year"],
/// }))?;
/// assert_eq!(schema.parse("Sure: {year: '2010'}")?, json!({"year": 2010}));
/// assert_eq!(schema.parse(r#"{"year": 12}"#).unwrap_err().issues()[0].path(), "year");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct JsonSchema {
    schema: Schema,
    plan: Arc<Plan>,
}

impl JsonSchema {
    /// Compiles a schema. A `$ref` never opens a URL or a file.
    ///
    /// # Errors
    ///
    /// When it is no valid JSON Schema, with a JSON Pointer to the fault; when it refers to
    /// anything outside itself; and when its JSON is nested over 128 levels deep.
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        let validator = Arc::new(validate::compile(schema)?);
        let (mut document, title) = import::document(schema, validator.draft());
        merge::simplify(&mut document);
        let final_check = validate::final_check(Arc::clone(&validator));
        let shortcut = move |plan: &Plan, reader: &mut Reader<'_>| {
            clean::read(plan, reader).filter(|value| validator.is_valid(value))
        };
        let plan = Arc::new(lower::plan(&document, &title, final_check, Box::new(shortcut)));
        let source = Source { title, union: union(&document), document, shots: Vec::new() };
        Ok(Self { schema: Schema::new(source), plan })
    }

    /// The forms of it that a model is shown: dialects, tools and TypeScript.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The one value in `reply` that is valid for this schema.
    ///
    /// # Errors
    ///
    /// With the issues, if the reply has no such value or has more than one reading.
    pub fn parse(&self, reply: &str) -> Result<Value, ParseError> {
        self.parser(Parser::new()).parse(reply)
    }

    /// `options`, made to parse a `serde_json::Value` by this schema.
    pub fn parser(&self, options: Parser) -> Parser {
        options.with_plan(Arc::clone(&self.plan))
    }
}

/// The tools of a root `anyOf` or `oneOf`. Each keeps its discriminator, if it has one.
fn union(document: &Document) -> Option<Union> {
    let all = alternatives(document.resolve(&document.root))?;
    let forms: Vec<_> = all.iter().filter(|form| form["type"] != "null").collect();
    let title = |(index, form): (usize, &&Value)| {
        let definition = document.resolve(form);
        let constant =
            || properties(definition).find_map(|(_, property)| property["const"].as_str());
        let name = form["title"]
            .as_str()
            .or(definition["title"].as_str())
            .or(referent(form))
            .or_else(constant);
        name.map_or_else(|| format!("option_{}", index + 1), str::to_owned)
    };
    (forms.len() > 1 && forms.iter().any(|form| document.resolve(form)["type"] == "object")).then(
        || Union {
            tagging: Tagging::Untagged,
            titles: forms.iter().enumerate().map(title).collect(),
            has_body: vec![true; forms.len()],
            optional: all.len() > forms.len(),
        },
    )
}
