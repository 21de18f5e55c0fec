//! Everything about an extraction but its input, with the output type erased.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::Value;

use super::answer::Reading;
use super::error::Failure;
use super::phrases::{CORRECT_TOOL, DECLINE_TOOL};
use super::tool::{Hook, Tool};
use super::{OnInvalid, SchemaStyle, Strategy};
use crate::model::{Client, ModelOptions};
use crate::parse::Parser;
use crate::schema::Schema;

#[derive(Clone)]
pub(super) struct Settings<'a> {
    pub client: Client,
    pub schema: Schema,
    pub reading: Reading,
    /// What the answer's parser and the tools' have in common.
    pub parser: Parser,
    choices: Vec<(String, Vec<String>)>,
    #[cfg(feature = "dynamic")]
    pub json_schema: Option<crate::dynamic::JsonSchema>,

    pub system: Option<String>,
    pub examples: Vec<(String, Value)>,
    pub strategy: Strategy,
    pub strict: Option<bool>,
    pub schema_style: SchemaStyle,
    pub options: ModelOptions,

    pub max_repairs: u32,
    pub on_invalid: OnInvalid,
    pub tool_message: Option<String>,
    pub cancel_on_issue: bool,

    pub tools: Vec<Tool<'a>>,
    pub before_tool: Option<Arc<Hook<'a>>>,
    pub concurrent_tools: bool,
    pub max_tool_steps: u32,
    pub tool_timeout: Duration,

    pub timeout: Duration,
    pub max_total_tokens: Option<u64>,
    pub trace_content: bool,

    /// The first option that could not be applied. Options cannot fail, so the run reports it.
    pub broken: Option<Failure>,
    pub checked: OnceLock<Result<Parser, Failure>>,
}

impl Settings<'_> {
    pub fn new(client: &Client, schema: &Schema, reading: Reading) -> Self {
        Self {
            client: client.clone(),
            schema: schema.clone(),
            reading,
            parser: Parser::new(),
            choices: Vec::new(),
            #[cfg(feature = "dynamic")]
            json_schema: None,
            system: None,
            examples: Vec::new(),
            strategy: Strategy::Auto,
            strict: None,
            schema_style: SchemaStyle::default(),
            options: ModelOptions::new(),
            max_repairs: 2,
            on_invalid: OnInvalid::default(),
            tool_message: None,
            cancel_on_issue: false,
            tools: Vec::new(),
            before_tool: None,
            concurrent_tools: false,
            max_tool_steps: 20,
            tool_timeout: Duration::from_secs(5 * 60),
            timeout: Duration::from_secs(30 * 60),
            max_total_tokens: None,
            trace_content: false,
            broken: None,
            checked: OnceLock::new(),
        }
    }

    pub fn edit_parser(&mut self, edit: impl FnOnce(Parser) -> Parser) {
        self.parser = edit(self.parser.clone());
    }

    pub fn refuse(&mut self, why: impl std::fmt::Display) {
        self.broken.get_or_insert_with(|| Failure::setup(why));
    }

    pub fn narrow(&mut self, path: &str, values: Vec<String>) {
        match self.schema.with_choices(path, &values) {
            Ok(schema) => self.schema = schema,
            Err(error) => self.refuse(format_args!("`choices` cannot be applied: {error}")),
        }
        self.choices.push((path.to_owned(), values));
    }

    pub fn needs_source(&self) -> bool {
        self.schema.has_verbatim() || self.tools.iter().any(|tool| tool.schema.has_verbatim())
    }

    /// Finds what cannot work with any input, once for all runs, and gives the answer's parser.
    pub fn check(&self) -> Result<Parser, Failure> {
        let check = || {
            self.broken.clone().map_or(Ok(()), Err)?;
            self.check_tools()?;
            let mut parser = self.tool_parser();
            #[cfg(feature = "dynamic")]
            if let Some(schema) = &self.json_schema {
                parser = schema.parser(parser);
            }
            for (path, values) in &self.choices {
                parser = parser.choices(path.as_str(), values.clone());
            }
            self.check_examples(&parser)?;
            Ok(parser)
        };
        self.checked.get_or_init(check).clone()
    }

    pub fn tool_parser(&self) -> Parser {
        self.parser.clone().max_size(self.client.max_reply_bytes())
    }

    fn check_tools(&self) -> Result<(), Failure> {
        let mut names = HashSet::new();
        for tool in &self.tools {
            let name = tool.name();
            let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
            let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
            let problem = if !starts_well || name.len() > 64 || !name.chars().all(allowed) {
                "is not 1 to 64 of A-Z, a-z, 0-9, `_` and `-`, with a letter or `_` first"
            } else if !names.insert(name) {
                "is used twice"
            } else if [CORRECT_TOOL, DECLINE_TOOL].contains(&name)
                || (!self.schema.is_text() && self.schema.tools().iter().any(|t| t.name() == name))
            {
                "is taken by a tool that carries the answer"
            } else {
                continue;
            };
            return Err(Failure::setup(format_args!(
                "the tool name {name:?} {problem}: rename it"
            )));
        }
        Ok(())
    }

    fn check_examples(&self, parser: &Parser) -> Result<(), Failure> {
        for (number, (input, value)) in (1..).zip(&self.examples) {
            let parser = parser.clone().source(input.as_str());
            (self.reading.parse)(&parser, &value.to_string()).map_err(|error| {
                Failure::setup(format_args!("example {number} is not a valid answer: {error}"))
            })?;
        }
        Ok(())
    }
}
