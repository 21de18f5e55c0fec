//! Chooses the mechanism for each request, and steps down when one fails.

use super::Strategy;
use super::memory::{Memory, Occasion, Schemas};
use super::settings::Settings;
use crate::model::{Mechanism, ModelErrorKind, ModelOptions, Profile};
use crate::schema::Dialect;

const MECHANISMS: [Mechanism; 4] =
    [Mechanism::NativeSchema, Mechanism::JsonMode, Mechanism::Tools, Mechanism::ForcedTool];

/// How one request asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Route {
    /// Never `Auto`.
    pub strategy: Strategy,
    /// Whether the model is made to call a tool.
    pub forced: bool,
    /// Whether the caller's tools are described in the prompt, and called in the reply's text.
    pub prompted_tools: bool,
}

impl Route {
    fn mechanism(self) -> Option<Mechanism> {
        match self.strategy {
            Strategy::Provider => Some(Mechanism::NativeSchema),
            Strategy::Tool => Some(Mechanism::Tools),
            Strategy::Json => Some(Mechanism::JsonMode),
            Strategy::Auto | Strategy::Prompted => None,
        }
    }
}

pub(super) struct Router<'r> {
    settings: &'r Settings<'r>,
    streamed: bool,
    /// The client's profile, less what has proved false.
    pub profile: Profile,
    refused_schemas: Vec<Strategy>,
    /// Whether the profile claims a mechanism that the model ignores.
    distrusted: bool,
    /// Whether the request uses a native schema that the profile denies.
    gambling: bool,
    /// Whether the model has already once left uncalled a tool that it could not be made to call.
    reminded: bool,
}

impl<'r> Router<'r> {
    pub fn new(settings: &'r Settings<'r>, options: &ModelOptions, streamed: bool) -> Self {
        let mut router = Self {
            settings,
            streamed,
            profile: settings.client.profile().under(options),
            refused_schemas: Vec::new(),
            distrusted: false,
            gambling: false,
            reminded: false,
        };
        if router.is_auto() {
            router.recall();
        }
        router
    }

    fn is_auto(&self) -> bool {
        self.settings.strategy == Strategy::Auto
    }

    fn memory(&self) -> &'r Memory {
        self.settings.client.memory()
    }

    fn occasion(&self) -> Occasion {
        Occasion::of(self.settings, self.streamed)
    }

    fn recall(&mut self) {
        self.memory().recall(|facts| {
            if facts.len() == 0 {
                return;
            }
            let occasion = self.occasion();
            for mechanism in MECHANISMS {
                let ignored = facts.is_ignored(occasion, mechanism);
                self.distrusted |= ignored;
                if ignored || facts.refused.contains(&(occasion, mechanism)) {
                    self.give_up(mechanism);
                }
            }
            if !facts.refused_schemas.is_empty() {
                let schemas = Schemas::of(self.settings);
                let refused =
                    |s: &Strategy| facts.refused_schemas.contains(&(occasion, schemas, *s));
                self.refused_schemas = Strategy::ALL.into_iter().filter(refused).collect();
            }
        });
    }

    fn give_up(&mut self, mechanism: Mechanism) {
        self.profile = match mechanism {
            Mechanism::NativeSchema => self.profile.with_native_schema(false),
            Mechanism::JsonMode => self.profile.with_json_mode(false),
            Mechanism::Tools => self.profile.with_tools(false),
            Mechanism::ForcedTool => self.profile.with_forced_tool(false),
        };
    }

    pub fn route(&self) -> Route {
        let Settings { strategy, schema, tools, .. } = self.settings;
        let strategy = match strategy {
            Strategy::Auto if self.gambling => Strategy::Provider,
            Strategy::Auto => self.best(None),
            explicit => *explicit,
        };
        let native_tools = match strategy {
            Strategy::Tool => true,
            Strategy::Provider => self.profile.tools || !self.can_combine_schemas(),
            _ => false,
        };
        Route {
            strategy,
            forced: strategy == Strategy::Tool && self.profile.forced_tool && !schema.is_text(),
            prompted_tools: !tools.is_empty() && !native_tools,
        }
    }

    /// The first strategy, other than `except`, that is believed to work.
    pub fn best(&self, except: Option<Strategy>) -> Strategy {
        use Strategy::{Json, Prompted, Provider, Tool};
        let Settings { schema, tools, .. } = self.settings;
        if schema.is_text() && tools.is_empty() {
            return Prompted;
        }
        let is_union = || schema.tools().iter().any(|tool| tool.framing().variant.is_some());
        let tools_first = self.profile.tools && (schema.is_text() || is_union());
        let order = if tools_first { [Tool, Provider, Json] } else { [Provider, Tool, Json] };
        let mut candidates = order.into_iter().filter(|strategy| Some(*strategy) != except);
        candidates.find(|strategy| self.can_use(*strategy)).unwrap_or(Prompted)
    }

    fn can_use(&self, strategy: Strategy) -> bool {
        let (profile, settings) = (&self.profile, self.settings);
        let possible = match strategy {
            Strategy::Provider => profile.native_schema && self.schema_fits(),
            Strategy::Tool => {
                let strict = settings.strict == Some(true);
                profile.tools && (!strict || settings.schema.tools_for(profile.dialect).is_ok())
            }
            _ => profile.json_mode,
        };
        possible && !self.refused_schemas.contains(&strategy)
    }

    fn schema_fits(&self) -> bool {
        let (profile, settings) = (&self.profile, self.settings);
        let beside_tools =
            if profile.tools { profile.schema_with_tools } else { self.can_combine_schemas() };
        (!self.streamed || profile.schema_streamed)
            && (settings.tools.is_empty() || beside_tools)
            && settings.schema.for_dialect(profile.dialect).is_ok()
    }

    /// Prompted calls and the answer share one schema whose root is a union.
    fn can_combine_schemas(&self) -> bool {
        matches!(self.profile.dialect, Dialect::Local | Dialect::Standard)
    }

    /// Takes note that the provider refused a request. Gives whether another route is left.
    pub fn refused(&mut self, kind: ModelErrorKind) -> bool {
        use ModelErrorKind::{BadRequest, SchemaRefused, Unsupported};
        if !self.is_auto() || !matches!(kind, Unsupported(_) | SchemaRefused | BadRequest) {
            return false;
        }
        if std::mem::take(&mut self.gambling) {
            self.distrusted = false;
            return true;
        }
        let (before, occasion) = (self.route(), self.occasion());
        match kind {
            Unsupported(mechanism) => self.give_up(mechanism),
            SchemaRefused => self.refused_schemas.push(before.strategy),
            _ => {}
        }
        let moved = self.route() != before;
        if moved {
            self.memory().learn(|facts| match kind {
                Unsupported(mechanism) => facts.refused.insert((occasion, mechanism)),
                _ => facts.refused_schemas.insert((
                    occasion,
                    Schemas::of(self.settings),
                    before.strategy,
                )),
            });
        }
        moved
    }

    /// Takes note that the reply shows no sign of the mechanism.
    pub fn ignored(&mut self) {
        let route = self.route();
        let Some(mechanism) = route.mechanism().filter(|_| self.is_auto() && !self.gambling) else {
            return;
        };
        // A model that is free not to call a tool may have its reasons, which end with this input.
        if route.strategy == Strategy::Tool && !route.forced {
            if std::mem::replace(&mut self.reminded, true) {
                self.give_up(mechanism);
            }
            return;
        }
        self.give_up(mechanism);
        self.distrusted = true;
        let key = (self.occasion(), mechanism);
        self.memory().learn(|facts| {
            let runs = facts.ignored.entry(key).or_default();
            *runs = runs.saturating_add(1);
        });
    }

    /// Whether prose in place of an answer would lead to another mechanism.
    pub fn can_move_on(&self) -> bool {
        let route = self.route();
        let is_binding = match route.strategy {
            Strategy::Tool => route.forced,
            Strategy::Prompted => self.distrusted,
            _ => true,
        };
        self.is_auto() && !self.gambling && is_binding
    }

    /// Takes note that the model used the mechanism.
    pub fn honoured(&self) {
        if self.memory().recall(|facts| facts.ignored.is_empty()) {
            return;
        }
        if let Some(mechanism) = self.route().mechanism() {
            self.memory().learn(|facts| facts.ignored.remove(&(self.occasion(), mechanism)));
        }
    }

    /// A profile that was wrong once may be wrong twice, so when plain prompting has failed too,
    /// the last repair tries the native schema that it denies.
    pub fn last_resort(&mut self, failed: Strategy) {
        self.gambling = self.distrusted
            && matches!(failed, Strategy::Json | Strategy::Prompted)
            && !self.settings.client.profile().native_schema
            && self.schema_fits();
    }
}
