use std::borrow::Cow;

use super::THINKING_BLOCK;
use crate::model::provider::ModelName;
use crate::model::wire::history::{
    CallIds, alternating_turns, is_substance, non_empty, object_arguments, system_texts,
};
use crate::model::wire::{JsonWriter, Target};
use crate::model::{
    Mechanism, Media, ModelError, ModelErrorKind, OutputFormat, Part, Reasoning, Request,
    ToolChoice,
};

/// This wire demands a number.
const MAX_TOKENS: u32 = 8192;
const LEAST_BUDGET: u32 = 1024;

pub(in crate::model::wire) fn check(request: &Request) -> Result<(), ModelError> {
    let kind = ModelErrorKind::Unsupported(Mechanism::JsonMode);
    match request.output {
        OutputFormat::Json => Err(ModelError::new(kind, "Anthropic takes a schema or tools")),
        _ => Ok(()),
    }
}

pub(in crate::model::wire) fn write(
    body: &mut JsonWriter,
    target: &Target,
    request: &Request,
    stream: bool,
) {
    let options = &request.options;
    let thinking = options.reasoning.map(|level| Thinking::new(&target.name, level));
    let Thinking { kind, budget, effort } = thinking.unwrap_or_default();
    let max_tokens = options.max_tokens.unwrap_or(MAX_TOKENS.saturating_add(budget.unwrap_or(0)));
    body.field("model", &target.model).field("max_tokens", max_tokens);
    body.objects("system", system_texts(request), |block, text| {
        block.word("type", "text").text("text", &text);
    });
    body.array("messages", |messages| {
        let mut ids = CallIds::default();
        alternating_turns(request, |from_model, turn| {
            messages.item(|message| {
                message.word("role", if from_model { "assistant" } else { "user" });
                message.array("content", |blocks| {
                    let parts = turn.iter().flat_map(|message| &message.parts);
                    parts.for_each(|part| block(blocks, target, part, &mut ids));
                });
            });
        });
    });
    body.object_if_any("output_config", |config| {
        if let OutputFormat::Schema { schema, .. } = &request.output {
            config.object("format", |f| _ = f.word("type", "json_schema").field("schema", schema));
        }
        config.optional("effort", effort);
    });
    body.objects("tools", &request.tools, |out, tool| {
        out.field("name", &tool.name)
            .optional("description", non_empty(&tool.description))
            .field("input_schema", &tool.parameters)
            .optional("strict", tool.strict.then_some(true));
    });
    body.object_if_any("tool_choice", |choice| match &request.tool_choice {
        _ if request.tools.is_empty() => {}
        ToolChoice::Auto => {}
        ToolChoice::None => _ = choice.word("type", "none"),
        ToolChoice::Required => _ = choice.word("type", "any"),
        ToolChoice::Named(name) => _ = choice.word("type", "tool").field("name", name),
    });
    body.object_if_any("thinking", |t| {
        _ = t.optional("type", kind).optional("budget_tokens", budget)
    });
    body.optional("temperature", options.temperature)
        .optional("top_p", options.top_p)
        .optional("stop_sequences", Some(&options.stop).filter(|stop| !stop.is_empty()))
        .optional("stream", stream.then_some(true));
}

fn block(blocks: &mut JsonWriter, target: &Target, part: &Part, ids: &mut CallIds) {
    match part {
        Part::Reasoning(_) => {
            target.echo_json(part, THINKING_BLOCK).into_iter().for_each(|b| blocks.element(b));
        }
        // A blank text block is refused.
        Part::Text(_) if !is_substance(part) => {}
        Part::Text(text) => blocks.item(|b| _ = b.word("type", "text").text("text", text)),
        Part::Image(media) => blocks.item(|b| source(b.word("type", "image"), media)),
        Part::Pdf(media) => blocks.item(|b| source(b.word("type", "document"), media)),
        Part::ToolCall(call) => blocks.item(|b| {
            b.word("type", "tool_use").field("id", plain_id(ids.call(&call.id)));
            b.field("name", &call.name).field("input", object_arguments(call));
        }),
        Part::ToolResult(result) => blocks.item(|b| {
            b.word("type", "tool_result").field("tool_use_id", plain_id(ids.result(&result.id)));
            b.text("content", &result.content)
                .optional("is_error", result.is_error.then_some(true));
        }),
    }
}

/// Ids from other providers may hold characters that this one refuses.
fn plain_id(id: Cow<'_, str>) -> Cow<'_, str> {
    let refused = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    if id.contains(refused) { id.replace(refused, "_").into() } else { id }
}

fn source(block: &mut JsonWriter, media: &Media) {
    block.object("source", |source| match media {
        Media::Url(url) => _ = source.word("type", "url").field("url", url),
        Media::Inline { media_type, base64 } => {
            source.word("type", "base64").field("media_type", media_type).text("data", base64);
        }
    });
}

#[derive(Default)]
struct Thinking {
    kind: Option<&'static str>,
    budget: Option<u32>,
    effort: Option<&'static str>,
}

impl Thinking {
    /// Budgets gave way to effort at 4.6 and 4.7, and from 5.5 thinking cannot be turned off.
    fn new(model: &ModelName, level: Reasoning) -> Self {
        let only = |kind| Self { kind: Some(kind), ..Self::default() };
        if level.tokens() == 0 {
            return match model.version {
                (5, 5) if model.has(&["sonnet"]) => only("between_tools"),
                version if version < (5, 5) && !model.has(&["fable", "mythos"]) => only("disabled"),
                _ => Self { effort: Some("low"), ..Self::default() },
            };
        }
        if model.since(4, if matches!(level, Reasoning::Budget(_)) { 7 } else { 6 }) {
            return Self { effort: Some(level.effort()), ..only("adaptive") };
        }
        Self { budget: Some(level.tokens().max(LEAST_BUDGET)), ..only("enabled") }
    }
}
