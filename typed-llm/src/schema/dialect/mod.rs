//! Rewrites of the canonical schema into the subset that a provider enforces.

/// The subset of JSON Schema that a provider accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's strict mode, on both of its wires.
    OpenAi,
    /// Azure OpenAI's strict mode: OpenAI's, with lower limits and no constraints.
    Azure,
    /// Anthropic's structured outputs and strict tools.
    Anthropic,
    /// Gemini's `responseJsonSchema` and `parametersJsonSchema`.
    Gemini,
    /// The embedded model's grammar compiler.
    Local,
    /// All of JSON Schema, with an object at the root: for anything that is not strict.
    Standard,
}
