//! What a client has learnt about its model, each fact no wider than its evidence.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use super::Strategy;
use super::settings::Settings;
use crate::model::Mechanism;
use crate::schema::Dialect;

/// How many runs in a row must ignore a mechanism before it is no longer tried.
const IGNORED_RUNS: u8 = 2;
/// Past this many facts all are forgotten, which costs only requests to learn them again.
const MAX_FACTS: usize = 4096;

/// A hash of all in a request, but its schemas, that a refusal can depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Occasion(u64);

impl Occasion {
    pub fn of(settings: &Settings<'_>, streamed: bool) -> Self {
        let mut hasher = DefaultHasher::new();
        let options = &settings.options;
        (streamed, settings.tools.is_empty(), settings.strict).hash(&mut hasher);
        (options.reasoning, &options.headers, &options.extra_body).hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// A hash of the schemas that a run sends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Schemas(u64);

impl Schemas {
    pub fn of(settings: &Settings<'_>) -> Self {
        let mut hasher = DefaultHasher::new();
        for schema in [&settings.schema].into_iter().chain(settings.tools.iter().map(|t| &t.schema))
        {
            let wire = schema.for_dialect(Dialect::Standard).ok();
            wire.map(|wire| wire.raw().get()).hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub(super) struct Facts {
    pub refused: HashSet<(Occasion, Mechanism)>,
    pub refused_schemas: HashSet<(Occasion, Schemas, Strategy)>,
    pub ignored: HashMap<(Occasion, Mechanism), u8>,
}

impl Facts {
    pub fn len(&self) -> usize {
        self.refused.len() + self.refused_schemas.len() + self.ignored.len()
    }

    pub fn is_ignored(&self, occasion: Occasion, mechanism: Mechanism) -> bool {
        self.ignored.get(&(occasion, mechanism)).is_some_and(|runs| *runs >= IGNORED_RUNS)
    }
}

#[derive(Default)]
pub(super) struct Memory(RwLock<Facts>);

impl Memory {
    pub fn recall<R>(&self, read: impl FnOnce(&Facts) -> R) -> R {
        read(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn learn<R>(&self, write: impl FnOnce(&mut Facts) -> R) -> R {
        let mut facts = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if facts.len() >= MAX_FACTS {
            *facts = Facts::default();
        }
        write(&mut facts)
    }
}
