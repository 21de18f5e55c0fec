//! What the examples share: the choice of model.

use anyhow::Context;
use typed_llm::Client;

/// The model that `TYPED_LLM_MODEL` names, in the environment or in a .env file, or else `local`.
pub fn client() -> anyhow::Result<Client> {
    match dotenvy::dotenv() {
        // The error's own text quotes the line, which may hold a key.
        Err(dotenvy::Error::LineParse(..)) => anyhow::bail!(
            "the .env file has a line that is not NAME=value; quote a value that has spaces"
        ),
        Err(error) if !error.not_found() => {
            return Err(error).context("cannot read the .env file, which must be UTF-8 text");
        }
        _ => {}
    }
    let model = std::env::var("TYPED_LLM_MODEL").unwrap_or_default();
    Ok(Client::new(if model.trim().is_empty() { "local" } else { model.trim() })?)
}
