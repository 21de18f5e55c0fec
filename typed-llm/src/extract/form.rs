//! What a route asks of a model: the schemas and tools of the request, and where the answer comes.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::compose::{Composer, nullable, object};
use super::error::Failure;
use super::route::Route;
use super::settings::Settings;
use super::{Strategy, found, phrases};
use crate::model::{OutputFormat, Request, ToolChoice, ToolDefinition};
use crate::parse::Framing;
use crate::schema::{Dialect, SchemaError, WireSchema};

/// Where the answer comes.
#[derive(Clone, Copy)]
pub(super) enum Channel<'r> {
    /// The reply's text is the value.
    Text,
    /// The reply's text is JSON. `shown` is whether the provider shows the model the schema.
    Json { wire: &'r WireSchema, strict: bool, shown: bool },
    /// The arguments of a call to one of these tools.
    Calls { tools: &'r [WireSchema], strict: bool },
}

pub(super) struct Form<'r> {
    settings: &'r Settings<'r>,
    pub route: Route,
    pub channel: Channel<'r>,
    /// Whether the model first says if it has [`found`] a value.
    pub asks_if_found: bool,
    /// The schema of each of the caller's tools.
    pub arguments: Vec<&'r WireSchema>,
}

impl<'r> Form<'r> {
    pub fn new(
        settings: &'r Settings<'r>,
        route: Route,
        dialect: Dialect,
    ) -> Result<Self, Failure> {
        Self::build(settings, route, dialect).map_err(|error| {
            Failure::setup(format_args!(
                "{} cannot enforce this schema: {error}. Use `Strategy::Tool` or \
                 `Strategy::Prompted` without `strict_schema(true)`; the reply is still validated",
                settings.client.provider()
            ))
        })
    }

    fn build(
        settings: &'r Settings<'r>,
        route: Route,
        dialect: Dialect,
    ) -> Result<Self, SchemaError> {
        let schema = &settings.schema;
        let strict_tools = settings.strict == Some(true) && !route.prompted_tools;
        let channel = match route.strategy {
            _ if schema.is_text() && !route.prompted_tools => Channel::Text,
            Strategy::Tool if strict_tools => {
                Channel::Calls { tools: schema.tools_for(dialect)?, strict: true }
            }
            Strategy::Tool => Channel::Calls { tools: schema.tools(), strict: false },
            Strategy::Provider => native_schema(settings, dialect)?,
            _ => loose(settings, false)?,
        };
        let asks_if_found = schema.is_optional()
            && (route.strategy, dialect) == (Strategy::Provider, Dialect::Local)
            && !route.prompted_tools;
        let enforced =
            strict_tools || (route.prompted_tools && route.strategy == Strategy::Provider);
        let dialect = if enforced { dialect } else { Dialect::Standard };
        let arguments = settings.tools.iter().map(|tool| tool.schema.for_dialect(dialect));
        Ok(Self {
            settings,
            route,
            channel,
            asks_if_found,
            arguments: arguments.collect::<Result<_, _>>()?,
        })
    }

    /// How an answer in the reply's text is framed.
    pub fn framing(&self) -> Framing {
        match self.channel {
            Channel::Json { wire, .. } => {
                let framing = wire.framing();
                let wrapped = framing.wrapped || self.route.prompted_tools || self.asks_if_found;
                Framing { wrapped, ..framing }
            }
            _ => Framing::default(),
        }
    }

    /// The tool of this name, if it carries the answer. A model that was offered one before a
    /// change of strategy may still call it.
    pub fn output_tool(&self, name: &str) -> Option<&'r WireSchema> {
        let tools = match self.channel {
            Channel::Text => return None,
            Channel::Calls { tools, .. } => tools,
            Channel::Json { .. } => self.settings.schema.tools(),
        };
        tools.iter().find(|tool| tool.name() == name)
    }

    pub fn none_tool(&self) -> Option<&'r WireSchema> {
        let Channel::Calls { tools, .. } = self.channel else { return None };
        tools.iter().find(|tool| tool.is_none())
    }

    /// An answer as the model should write it in its text, unless answers come in calls.
    pub fn written(&self, answer: &Value) -> Option<String> {
        match self.channel {
            Channel::Text => answer.as_str().map(str::to_owned),
            Channel::Json { wire, .. } if self.asks_if_found => {
                Some(phrases::one_line(&found::frame(wire.frame(answer))))
            }
            Channel::Json { wire, .. } if self.framing() == wire.framing() => {
                Some(phrases::one_line(&wire.frame(answer)))
            }
            Channel::Json { wire, .. } => {
                Some(phrases::one_line(&json!({"value": wire.frame(answer)})))
            }
            Channel::Calls { .. } => None,
        }
    }

    /// Sets everything in the request but its messages and options.
    pub fn apply(&self, request: &mut Request) {
        let Settings { tools, strict, .. } = self.settings;
        request.tools.clear();
        request.tool_choice = ToolChoice::Auto;
        request.output = OutputFormat::Text;
        if !self.route.prompted_tools {
            request.tools.extend(tools.iter().zip(&self.arguments).map(|(tool, wire)| {
                ToolDefinition::new(tool.name.clone(), tool.description.clone(), wire.raw().clone())
                    .strict(*strict == Some(true))
            }));
        }
        match (self.channel, self.route.strategy) {
            (Channel::Calls { tools, strict }, _) => {
                request.tools.extend(tools.iter().map(|tool| {
                    ToolDefinition::new(tool.name(), tool.description(), tool.raw().clone())
                        .strict(strict)
                }));
                request.tool_choice = match request.tools.as_slice() {
                    _ if !self.route.forced => ToolChoice::Auto,
                    [only] => ToolChoice::Named(only.name.clone()),
                    _ => ToolChoice::Required,
                };
            }
            (Channel::Json { wire, .. }, _) if self.asks_if_found => {
                self.demand(request, found::schema(wire))
            }
            (Channel::Json { wire, .. }, Strategy::Provider) if self.route.prompted_tools => {
                self.demand(request, self.calls_or_answer(wire));
            }
            (Channel::Json { wire, .. }, Strategy::Provider) => {
                self.demand(request, wire.raw().clone())
            }
            (Channel::Json { .. }, Strategy::Json) => request.output = OutputFormat::Json,
            _ => {}
        }
    }

    /// Puts `schema` in the place of the native schema, where the route has one.
    pub fn demand(&self, request: &mut Request, schema: Arc<RawValue>) {
        if let (Channel::Json { strict, .. }, Strategy::Provider) =
            (self.channel, self.route.strategy)
        {
            let name = self.settings.schema.name().into();
            request.output = OutputFormat::Schema { name, schema, strict };
        }
    }

    /// Lets the next reply say that the input holds no answer.
    pub fn allow_declining(&self, request: &mut Request) {
        let mut composer = Composer::default();
        match self.channel {
            Channel::Calls { strict, .. } => {
                let schema = composer.finish(object([("reason", json!({"type": "string"}))]));
                let tool = ToolDefinition::new(
                    phrases::DECLINE_TOOL,
                    phrases::DECLINE_DESCRIPTION,
                    schema,
                );
                request.tools.push(tool.strict(strict));
                if self.route.forced {
                    request.tool_choice = ToolChoice::Required;
                }
            }
            Channel::Json { wire, .. } if !self.route.prompted_tools && !self.asks_if_found => {
                let value = nullable(composer.embed_value(wire));
                self.demand(request, composer.finish(object([("value", value)])));
            }
            _ => {}
        }
    }

    fn calls_or_answer(&self, answer: &WireSchema) -> Arc<RawValue> {
        let mut composer = Composer::default();
        let call = |(tool, wire): (&super::Tool<'_>, &&WireSchema)| {
            object([("tool", json!({"const": tool.name()})), ("arguments", composer.embed(wire))])
        };
        let calls: Vec<_> = self.settings.tools.iter().zip(&self.arguments).map(call).collect();
        let calls = json!({"type": "array", "items": {"anyOf": calls}, "minItems": 1});
        let answer = composer.embed_value(answer);
        composer.finish(
            json!({"anyOf": [object([("tool_calls", calls)]), object([("value", answer)])]}),
        )
    }
}

fn loose<'r>(settings: &'r Settings<'_>, shown: bool) -> Result<Channel<'r>, SchemaError> {
    Ok(Channel::Json {
        wire: settings.schema.for_dialect(Dialect::Standard)?,
        strict: false,
        shown,
    })
}

fn native_schema<'r>(
    settings: &'r Settings<'_>,
    dialect: Dialect,
) -> Result<Channel<'r>, SchemaError> {
    // Servers that decode with a grammar apply the schema without showing it to the model.
    let shown = !matches!(dialect, Dialect::Local | Dialect::Standard);
    let has_loose_mode = matches!(dialect, Dialect::OpenAi | Dialect::Azure);
    match (settings.schema.for_dialect(dialect), settings.strict) {
        (_, Some(false)) | (Err(_), None) if has_loose_mode => loose(settings, shown),
        (wire, strict) => {
            let strict = strict.unwrap_or(dialect != Dialect::Standard);
            Ok(Channel::Json { wire: wire?, strict, shown })
        }
    }
}
