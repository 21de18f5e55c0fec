//! The protocol that a provider speaks, and where it departs from the others that do.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wire {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

/// Where a provider departs from the others.
#[derive(Clone, Copy)]
pub(super) struct ChatQuirks {
    /// The names of these fields.
    pub max_tokens: &'static str,
    pub seed: &'static str,
    /// The tool choice that demands a call.
    pub required: &'static str,
    /// Whether a tool choice can name a tool.
    pub names_a_tool: bool,
    /// Whether it has `store`. Some refuse fields that they do not know.
    pub stores: bool,
    pub asks_for_stream_usage: bool,
    pub thinking: ThinkingSwitch,
    pub pdf: PdfForm,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ThinkingSwitch {
    Effort,
    DeepSeek,
    Qwen,
    OpenRouter,
    /// A variable of the model's chat template.
    Template,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PdfForm {
    File,
    FileOrUrl,
    DocumentUrl,
}

impl ChatQuirks {
    pub const COMPATIBLE: Self = Self {
        max_tokens: "max_tokens",
        seed: "seed",
        required: "required",
        names_a_tool: true,
        stores: false,
        asks_for_stream_usage: true,
        thinking: ThinkingSwitch::Effort,
        pdf: PdfForm::File,
    };
}
