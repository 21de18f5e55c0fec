//! `tracing` spans, with the field names of OpenTelemetry's GenAI conventions.

use tracing::field::{Empty, debug, display};
use tracing::{Span, info_span};

use super::settings::Settings;
use super::{ExtractErrorKind, Strategy, ToolRun, ToolStatus, phrases};
use crate::model::{Finish, ModelError, Reply, Request, ToolCall, Usage};

pub(super) fn run(settings: &Settings<'_>) -> Span {
    info_span!(
        "extract",
        gen_ai.operation.name = "invoke_agent",
        gen_ai.agent.name = settings.schema.name(),
        gen_ai.provider.name = settings.client.provider(),
        gen_ai.request.model = settings.client.model(),
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        error.type = Empty,
    )
}

pub(super) fn run_ended(span: &Span, usage: Usage, error: Option<ExtractErrorKind>) {
    record_usage(span, usage);
    span.record("error.type", error.map(debug));
}

pub(super) fn request(settings: &Settings<'_>, request: &Request, strategy: Strategy) -> Span {
    let (client, options) = (&settings.client, &request.options);
    info_span!(
        "chat",
        otel.name = %format_args!("chat {}", client.model()),
        otel.kind = "client",
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = client.provider(),
        gen_ai.request.model = client.model(),
        gen_ai.request.temperature = options.temperature,
        gen_ai.request.top_p = options.top_p,
        gen_ai.request.max_tokens = options.max_tokens,
        gen_ai.request.seed = options.seed,
        gen_ai.output.type = if settings.schema.is_text() { "text" } else { "json" },
        gen_ai.input.messages = settings.trace_content.then(|| phrases::one_line(&request.messages)),
        gen_ai.output.messages = Empty,
        gen_ai.response.model = Empty,
        gen_ai.response.finish_reasons = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        error.type = Empty,
        typed_llm.strategy = strategy.name(),
    )
}

pub(super) fn replied(span: &Span, reply: &Reply, content: bool) {
    if span.is_disabled() {
        return;
    }
    let reason = match reply.finish() {
        Finish::Stop => "stop",
        Finish::ToolCalls => "tool_call",
        Finish::Length => "length",
        Finish::Refusal => "refusal",
        Finish::ContentFilter => "content_filter",
        Finish::Other => reply.finish_raw().unwrap_or("other"),
    };
    record_usage(span, reply.usage());
    span.record("gen_ai.response.model", reply.model());
    span.record("gen_ai.response.finish_reasons", debug([reason]));
    span.record("gen_ai.output.messages", content.then(|| phrases::one_line(&[reply.message()])));
}

pub(super) fn failed(span: &Span, error: &ModelError) {
    span.record("error.type", debug(error.kind()));
}

pub(super) fn tool(call: &ToolCall, content: bool) -> Span {
    info_span!(
        "execute_tool",
        otel.name = %format_args!("execute_tool {}", call.name),
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = call.name,
        gen_ai.tool.call.id = call.id,
        gen_ai.tool.call.arguments = content.then_some(call.arguments.as_str()),
        gen_ai.tool.call.result = Empty,
        error.type = Empty,
    )
}

pub(super) fn tool_ended(span: &Span, run: &ToolRun, content: bool) {
    span.record("gen_ai.tool.call.result", content.then(|| display(&run.result)));
    span.record("error.type", (run.status != ToolStatus::Succeeded).then(|| debug(run.status)));
}

fn record_usage(span: &Span, usage: Usage) {
    span.record("gen_ai.usage.input_tokens", usage.input);
    span.record("gen_ai.usage.output_tokens", usage.output);
}
