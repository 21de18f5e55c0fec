//! The providers, as rows of data, and what each one's models are believed to support.

use super::quirks::{ChatQuirks, PdfForm, ThinkingSwitch, Wire};
use super::{ModelError, ModelErrorKind, Profile};
use crate::schema::Dialect;

pub(super) struct Provider {
    pub name: &'static str,
    pub wire: Wire,
    /// Empty where every customer has their own.
    pub base_url: &'static str,
    /// The variable that can name the user's own server, and the path to add to a bare origin.
    pub url_variable: Option<(&'static str, &'static str)>,
    /// The variables that may hold the key, in order of preference.
    pub key_variables: &'static [&'static str],
    pub key_required: bool,
    pub key_header: KeyHeader,
    pub chat: ChatQuirks,
    /// How to start a server that the user runs.
    pub start: Option<&'static str>,
    pub profile: fn(&ModelName) -> Profile,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyHeader {
    Bearer,
    /// A header of its own, though a bearer token is accepted too.
    Prefers(&'static str),
    Only(&'static str),
}

const COMPATIBLE: Provider = Provider {
    name: "",
    wire: Wire::Chat,
    base_url: "",
    url_variable: None,
    key_variables: &[],
    key_required: true,
    key_header: KeyHeader::Bearer,
    chat: ChatQuirks::COMPATIBLE,
    start: None,
    profile: |_| Profile::all().with_dialect(Dialect::OpenAi),
};

const OPENAI: Provider = Provider {
    name: "openai",
    base_url: "https://api.openai.com/v1",
    key_variables: &["OPENAI_API_KEY"],
    chat: ChatQuirks { max_tokens: "max_completion_tokens", stores: true, ..COMPATIBLE.chat },
    profile: openai_chat,
    ..COMPATIBLE
};

const SELF_HOSTED: Provider = Provider {
    key_required: false,
    chat: ChatQuirks { thinking: ThinkingSwitch::Template, ..COMPATIBLE.chat },
    profile: |_| Profile { schema_with_tools: false, strict_tools: false, ..Profile::all() },
    ..COMPATIBLE
};

static PROVIDERS: &[Provider] = &[
    OPENAI,
    Provider { name: "openai-chat", ..OPENAI },
    Provider { name: "openai-responses", wire: Wire::Responses, profile: openai, ..OPENAI },
    Provider {
        name: "azure",
        base_url: "",
        url_variable: Some(("AZURE_OPENAI_ENDPOINT", "/openai/v1")),
        key_variables: &["AZURE_OPENAI_API_KEY"],
        key_header: KeyHeader::Prefers("api-key"),
        profile: |model| openai_chat(model).with_dialect(Dialect::Azure),
        ..OPENAI
    },
    Provider {
        name: "anthropic",
        wire: Wire::Anthropic,
        base_url: "https://api.anthropic.com",
        key_variables: &["ANTHROPIC_API_KEY"],
        key_header: KeyHeader::Prefers("x-api-key"),
        profile: claude,
        ..COMPATIBLE
    },
    Provider {
        name: "gemini",
        wire: Wire::Gemini,
        base_url: "https://generativelanguage.googleapis.com",
        key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
        key_header: KeyHeader::Only("x-goog-api-key"),
        profile: gemini,
        ..COMPATIBLE
    },
    Provider {
        name: "deepseek",
        base_url: "https://api.deepseek.com",
        key_variables: &["DEEPSEEK_API_KEY"],
        chat: ChatQuirks { thinking: ThinkingSwitch::DeepSeek, ..COMPATIBLE.chat },
        profile: |model| thinks_without_forcing(model.text != "deepseek-chat"),
        ..COMPATIBLE
    },
    Provider {
        name: "qwen",
        base_url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        key_variables: &["DASHSCOPE_API_KEY"],
        chat: ChatQuirks { thinking: ThinkingSwitch::Qwen, ..COMPATIBLE.chat },
        profile: |model| {
            thinks_without_forcing(model.version >= (3, 5) || model.has(&["thinking", "qwq"]))
        },
        ..COMPATIBLE
    },
    Provider {
        name: "groq",
        base_url: "https://api.groq.com/openai/v1",
        key_variables: &["GROQ_API_KEY"],
        profile: |model| Profile {
            native_schema: model.has(&["gpt-oss", "kimi-k2", "llama-4"]),
            schema_with_tools: false,
            schema_streamed: false,
            strict_tools: false,
            ..Profile::all().with_dialect(Dialect::OpenAi)
        },
        ..COMPATIBLE
    },
    Provider {
        name: "mistral",
        base_url: "https://api.mistral.ai/v1",
        key_variables: &["MISTRAL_API_KEY"],
        chat: ChatQuirks {
            seed: "random_seed",
            required: "any",
            asks_for_stream_usage: false,
            pdf: PdfForm::DocumentUrl,
            ..COMPATIBLE.chat
        },
        profile: |_| Profile {
            schema_with_tools: false,
            ..Profile::all().with_dialect(Dialect::OpenAi)
        },
        ..COMPATIBLE
    },
    Provider {
        name: "openrouter",
        base_url: "https://openrouter.ai/api/v1",
        key_variables: &["OPENROUTER_API_KEY"],
        chat: ChatQuirks {
            thinking: ThinkingSwitch::OpenRouter,
            pdf: PdfForm::FileOrUrl,
            ..COMPATIBLE.chat
        },
        profile: |model| match model.text.split('/').next() {
            Some("openai") => openai(model),
            Some("anthropic") => claude(model),
            Some("google") => gemini(model),
            _ => thinks_without_forcing(false),
        },
        ..COMPATIBLE
    },
    Provider {
        name: "xai",
        wire: Wire::Responses,
        base_url: "https://api.x.ai/v1",
        key_variables: &["XAI_API_KEY"],
        profile: |model| Profile {
            reasons_by_default: model.version >= (4, 0) && !model.has(&["non-reasoning"]),
            ..Profile::all().with_dialect(Dialect::OpenAi)
        },
        ..COMPATIBLE
    },
    Provider {
        name: "ollama",
        base_url: "http://localhost:11434/v1",
        url_variable: Some(("OLLAMA_HOST", "/v1")),
        chat: COMPATIBLE.chat,
        start: Some("ollama serve"),
        // Ollama ignores `tool_choice`, and its cloud models ignore a schema.
        profile: |model| Profile {
            native_schema: !model.text.ends_with("cloud"),
            forced_tool: false,
            ..(SELF_HOSTED.profile)(model)
        },
        ..SELF_HOSTED
    },
    Provider {
        name: "vllm",
        base_url: "http://localhost:8000/v1",
        url_variable: Some(("VLLM_BASE_URL", "/v1")),
        key_variables: &["VLLM_API_KEY"],
        start: Some("vllm serve MODEL"),
        ..SELF_HOSTED
    },
    Provider {
        name: "llamacpp",
        base_url: "http://localhost:8080/v1",
        url_variable: Some(("LLAMACPP_BASE_URL", "/v1")),
        key_variables: &["LLAMACPP_API_KEY"],
        chat: ChatQuirks { names_a_tool: false, ..SELF_HOSTED.chat },
        start: Some("llama-server -m MODEL.gguf --jinja"),
        profile: |model| (SELF_HOSTED.profile)(model).with_json_mode(false),
        ..SELF_HOSTED
    },
];

impl Provider {
    pub fn find(name: &str, has_base_url: bool) -> Result<&'static Self, ModelError> {
        // OpenAI's newer models take tools while reasoning only on Responses; compatible servers
        // mostly have only Chat Completions.
        let row = if name == "openai" && !has_base_url { "openai-responses" } else { name };
        PROVIDERS.iter().find(|provider| provider.name == row).ok_or_else(|| {
            let names: Vec<_> = PROVIDERS.iter().map(|provider| provider.name).collect();
            // Cut short, since a key may have been passed in the model's place.
            let name: String = name.chars().take(16).collect();
            ModelError::new(ModelErrorKind::Config, format!("unknown provider {name:?}"))
                .with_advice(format!(
                    "Write `provider:model` with one of {}, or `local`. For any other compatible \
                     server, use `openai:MODEL` with `base_url`",
                    names.join(", ")
                ))
        })
    }
}

/// A model's name in lower case, and the version in it.
pub(super) struct ModelName {
    pub text: String,
    /// `(4, 5)` for `claude-sonnet-4-5-20250929`; `(0, 0)` when there is none.
    pub version: (u8, u8),
}

impl ModelName {
    pub fn new(model: &str) -> Self {
        let text = model.to_ascii_lowercase();
        let from_digit = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let mut numbers = from_digit.split(['.', '-']);
        // A longer number is a date or a size.
        let mut number = |digits| numbers.next().filter(|n| n.len() <= digits)?.parse().ok();
        let version = number(1).map_or((0, 0), |major| (major, number(2).unwrap_or(0)));
        Self { text, version }
    }

    pub fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.contains(word))
    }

    /// Whether it is this version or later. A name with no version is taken for an alias of the
    /// newest model.
    pub fn since(&self, major: u8, minor: u8) -> bool {
        self.version >= (major, minor) || self.version == (0, 0)
    }
}

fn openai(model: &ModelName) -> Profile {
    let name = model.text.trim_start_matches("openai/");
    let o_series = matches!(name.as_bytes(), [b'o', b'1'..=b'9', ..]);
    let gpt_5 = name.starts_with("gpt-") && model.version >= (5, 0) && !name.contains("chat");
    let old = name == "gpt-4" || model.has(&["gpt-3.5", "gpt-35", "gpt-4-", "gpt-4o-2024-05-13"]);
    Profile {
        native_schema: !old,
        strict_tools: !old,
        reasons_by_default: o_series || gpt_5,
        ..Profile::all().with_dialect(Dialect::OpenAi)
    }
}

fn openai_chat(model: &ModelName) -> Profile {
    let profile = openai(model);
    if !model.text.starts_with("gpt-") || model.version < (5, 4) {
        return profile;
    }
    // From 5.4 tools are refused beside a reasoning effort; from 5.6 also beside the default one.
    Profile { tools_while_reasoning: false, reasons_by_default: model.version >= (5, 6), ..profile }
}

fn claude(model: &ModelName) -> Profile {
    let first_unforced = if model.has(&["fable", "mythos"]) { (5, 1) } else { (5, 5) };
    Profile {
        native_schema: model.since(4, 5),
        strict_tools: model.since(4, 5),
        json_mode: false,
        forced_tool: model.version < first_unforced,
        forced_tool_while_reasoning: false,
        ..Profile::all().with_dialect(Dialect::Anthropic)
    }
}

fn gemini(model: &ModelName) -> Profile {
    let profile = if model.has(&["gemma"]) { Profile::text_only() } else { Profile::all() };
    Profile {
        schema_with_tools: model.since(3, 0),
        strict_tools: false,
        ..profile.with_dialect(Dialect::Gemini)
    }
}

/// Tools and JSON mode but no schema, and no forced call while the model thinks.
fn thinks_without_forcing(reasons_by_default: bool) -> Profile {
    Profile {
        native_schema: false,
        strict_tools: false,
        reasons_by_default,
        forced_tool_while_reasoning: false,
        ..Profile::all()
    }
}
