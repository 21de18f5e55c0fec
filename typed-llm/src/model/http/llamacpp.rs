//! Finds out whether llama-server hid the tools from the model.
//!
//! If the model's chat template has no place for tools, the server leaves them out and still
//! answers 200. The reply then looks like that of a model which chose to call none.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use reqwest::Url;
use serde_json::Value;

use super::call::Call;
use crate::model::{Mechanism, ModelError, ModelErrorKind, Reply, ToolChoice};

pub(super) struct ToolCheck {
    props: Url,
    /// Set once a call was seen, or the server had nothing against tools.
    passed: AtomicBool,
}

impl ToolCheck {
    pub fn new(props: Url) -> Self {
        Self { props, passed: AtomicBool::new(false) }
    }

    pub async fn run(&self, call: Call<'_>, reply: &Reply) -> Result<(), ModelError> {
        if reply.message().tool_calls().next().is_some() {
            self.passed.store(true, Relaxed);
        }
        // Where a call was demanded, its absence already shows.
        let optional =
            !call.request.tools.is_empty() && call.request.tool_choice == ToolChoice::Auto;
        if !optional || self.passed.load(Relaxed) {
            return Ok(());
        }
        let props = match self.read_props(call).await {
            Err(error) if error.is_retryable() => return Ok(()),
            read => read.unwrap_or_default(),
        };
        if props["chat_template_caps"]["supports_tools"] != false {
            self.passed.store(true, Relaxed);
            return Ok(());
        }
        let message = "the model's chat template has no place for tools, so it never saw them";
        Err(ModelError::new(ModelErrorKind::Unsupported(Mechanism::Tools), message)
            .with_usage(reply.usage()))
    }

    async fn read_props(&self, call: Call<'_>) -> Result<Value, ModelError> {
        let (_, mut transfer) = call.fetch(&self.props, None, false).await?;
        Ok(serde_json::from_slice(&transfer.body().await?).unwrap_or_default())
    }
}
