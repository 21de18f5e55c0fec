//! The ways to ask a model for a value.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How a model is asked for a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Strategy {
    /// Chooses from the model's profile and the type, and steps down when the provider refuses or
    /// ignores a mechanism.
    #[default]
    Auto,
    /// The provider's own output schema.
    Provider,
    /// A call to a tool whose arguments are the value: one tool a variant, for an enum with data.
    Tool,
    /// The provider's JSON mode, with the schema in the prompt.
    Json,
    /// Plain text, with the schema in the prompt.
    Prompted,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 5] = [Self::Auto, Self::Provider, Self::Tool, Self::Json, Self::Prompted];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Provider => "provider",
            Self::Tool => "tool",
            Self::Json => "json",
            Self::Prompted => "prompted",
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads what `Display` writes, in any letter case.
impl FromStr for Strategy {
    type Err = UnknownStrategy;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = |strategy: &Self| strategy.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| UnknownStrategy(text.to_owned()))
    }
}

/// A text that names no [`Strategy`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownStrategy(String);

impl fmt::Display for UnknownStrategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Strategy::ALL.map(Strategy::name).join(", ");
        write!(f, "{:?} is not a strategy: use one of {names}", self.0)
    }
}

impl std::error::Error for UnknownStrategy {}

/// How a schema is written into a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SchemaStyle {
    /// TypeScript types, which take fewer tokens.
    #[default]
    TypeScript,
    /// JSON Schema.
    JsonSchema,
}
