//! Which connections a request uses.
//!
//! A connection is a task of the runtime that opened it. A request from another runtime would hang
//! on it for as long as that one is blocked or idle, so each runtime gets a pool of its own.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use tokio::runtime::{Handle, Id};

use super::connect::Connector;
use crate::model::{ModelError, ModelErrorKind};

/// A runtime's end cannot be seen from here, so past this many the oldest one's pool is dropped.
const MAX_POOLS: usize = 128;

pub(super) enum Pools {
    Users(reqwest::Client),
    Ours(Connector, Mutex<VecDeque<(Id, reqwest::Client)>>),
}

impl Pools {
    pub fn ours(connector: Connector) -> Result<Self, ModelError> {
        // A fault in the set-up is an error now, and not at the first request.
        connector.client()?;
        Ok(Self::Ours(connector, Mutex::default()))
    }

    pub fn current(&self) -> Result<reqwest::Client, ModelError> {
        let runtime = Handle::try_current().map_err(|_| no_runtime())?.id();
        let (connector, pools) = match self {
            Self::Users(client) => return Ok(client.clone()),
            Self::Ours(connector, pools) => (connector, pools),
        };
        let mut pools = pools.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pool)) = pools.iter().find(|(id, _)| *id == runtime) {
            return Ok(pool.clone());
        }
        let pool = connector.client()?;
        if pools.len() >= MAX_POOLS {
            pools.pop_front();
        }
        pools.push_back((runtime, pool.clone()));
        Ok(pool)
    }
}

pub(crate) fn no_runtime() -> ModelError {
    ModelError::new(ModelErrorKind::Config, "there is no tokio runtime on this thread")
        .with_advice("Await it inside one, or enable the `blocking` feature and call `.wait()`")
}
