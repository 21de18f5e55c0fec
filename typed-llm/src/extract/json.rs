//! Extraction and tools from JSON Schemas that are known only at run time.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::answer::Reading;
use super::settings::Settings;
use super::{Extract, Extractor, Input, Tool, ToolError};
use crate::dynamic::JsonSchema;
use crate::model::Client;
use crate::schema::SchemaError;

impl Client {
    /// As [`extract`](Self::extract), for a JSON Schema of draft 7 to 2020-12. The result is
    /// validated against it in full, and an invalid schema fails the run before any request.
    ///
    /// ```no_run
    /// # async fn run(client: typed_llm::Client) -> Result<(), typed_llm::ExtractError> {
    /// let schema = serde_json::json!({
    ///     "type": "object",
    ///     "properties": {"city": {"type": "string"}},
    ///     "required": ["city"],
    /// });
    /// let place = client.extract_json(&schema, "We landed in Lisbon.").await?;
    /// assert_eq!(place["city"], "Lisbon");
    /// # Ok(()) }
    /// ```
    pub fn extract_json(&self, schema: &Value, input: impl Into<Input>) -> Extract<'static, Value> {
        self.extractor_json(schema).run(input)
    }

    /// As [`extractor`](Self::extractor), for a JSON Schema, which is compiled once for all runs.
    pub fn extractor_json(&self, schema: &Value) -> Extractor<'static, Value> {
        let mut settings = Settings::new(self, crate::schema::<Value>(), Reading::of::<Value>());
        match JsonSchema::new(schema) {
            Ok(schema) => {
                settings.schema = schema.schema().clone();
                settings.json_schema = Some(schema);
            }
            Err(error) => settings.refuse(format_args!("the schema cannot be used: {error}")),
        }
        Extractor::new(settings)
    }
}

impl<'a> Tool<'a> {
    /// As [`new`](Self::new), with arguments that are validated against a JSON Schema.
    ///
    /// # Errors
    ///
    /// If the schema is invalid.
    pub fn from_schema<R, Fut>(
        name: impl Into<Arc<str>>,
        description: impl Into<Arc<str>>,
        schema: &Value,
        run: impl Fn(Value) -> Fut + Send + Sync + 'a,
    ) -> Result<Self, SchemaError>
    where
        R: Serialize,
        Fut: Future<Output = Result<R, ToolError>> + Send,
    {
        let json_schema = JsonSchema::new(schema)?;
        let schema = json_schema.schema().clone();
        Ok(Self { schema, json_schema: Some(json_schema), ..Self::new(name, description, run) })
    }
}
