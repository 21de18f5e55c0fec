//! What a model is believed to support.

use serde::{Deserialize, Serialize};

use super::{ModelOptions, Reasoning};
use crate::schema::Dialect;

/// What a model is believed to support. The belief can be wrong, and can be overridden:
///
/// ```
/// use typed_llm::{Client, Profile};
///
/// let profile = Profile::text_only().with_tools(true);
/// let client = Client::builder("llamacpp:default").profile(profile).build()?;
/// assert!(!client.profile().native_schema);
/// # Ok::<(), typed_llm::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Profile {
    /// It takes a JSON Schema for its reply.
    pub native_schema: bool,
    /// It takes that schema in a request that also offers tools.
    pub schema_with_tools: bool,
    /// It takes that schema in a streamed request.
    pub schema_streamed: bool,
    /// It has a JSON mode.
    pub json_mode: bool,
    /// It calls tools.
    pub tools: bool,
    /// It can be made to call one.
    pub forced_tool: bool,
    /// It can enforce a tool's schema.
    pub strict_tools: bool,
    /// It thinks unless told not to.
    pub reasons_by_default: bool,
    /// It calls tools while thinking.
    pub tools_while_reasoning: bool,
    /// It can be made to call one while thinking.
    pub forced_tool_while_reasoning: bool,
    /// The part of JSON Schema that it accepts.
    #[serde(with = "DialectName")]
    pub dialect: Dialect,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Dialect", rename_all = "lowercase")]
enum DialectName {
    OpenAi,
    Azure,
    Anthropic,
    Gemini,
    Local,
    Standard,
}

impl Profile {
    /// A model that only writes text.
    pub const fn text_only() -> Self {
        Self::all().with_native_schema(false).with_json_mode(false).with_tools(false)
    }

    /// A model with every mechanism, which takes standard JSON Schema.
    pub const fn all() -> Self {
        Self {
            native_schema: true,
            schema_with_tools: true,
            schema_streamed: true,
            json_mode: true,
            tools: true,
            forced_tool: true,
            strict_tools: true,
            reasons_by_default: false,
            tools_while_reasoning: true,
            forced_tool_while_reasoning: true,
            dialect: Dialect::Standard,
        }
    }

    /// Sets whether the model takes a JSON Schema for its reply.
    #[must_use]
    pub const fn with_native_schema(self, native_schema: bool) -> Self {
        Self { native_schema, ..self }
    }

    /// Sets whether the model has a JSON mode.
    #[must_use]
    pub const fn with_json_mode(self, json_mode: bool) -> Self {
        Self { json_mode, ..self }
    }

    /// Sets whether the model calls tools, and with that whether it can be made to.
    #[must_use]
    pub const fn with_tools(self, tools: bool) -> Self {
        Self { tools, forced_tool: tools, ..self }
    }

    /// Sets whether the model can be made to call a tool.
    #[must_use]
    pub const fn with_forced_tool(self, forced_tool: bool) -> Self {
        Self { forced_tool, ..self }
    }

    /// Sets the part of JSON Schema that the model accepts.
    #[must_use]
    pub const fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The profile that holds under `options`, since thinking rules out some mechanisms.
    #[must_use]
    pub fn under(mut self, options: &ModelOptions) -> Self {
        if options.reasoning.map_or(self.reasons_by_default, |level| level != Reasoning::Off) {
            self.tools &= self.tools_while_reasoning;
            self.forced_tool &= self.forced_tool_while_reasoning;
        }
        self.forced_tool &= self.tools;
        self
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self::text_only()
    }
}
