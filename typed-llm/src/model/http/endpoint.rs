//! Where requests go, and which key may go with them.

use std::net::IpAddr;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, USER_AGENT};

use super::HttpSettings;
use crate::model::provider::{KeyHeader, Provider};
use crate::model::quirks::Wire;
use crate::model::{ModelError, ModelErrorKind};

/// The last version that takes `temperature` and `top_p`.
const ANTHROPIC_VERSION: &str = "2023-06-01";
const OLLAMA_CLOUD: &str = "https://ollama.com";

pub(super) struct Endpoint {
    pub base: Url,
    pub key: Option<String>,
    /// The variable that the key came from.
    key_variable: Option<&'static str>,
    /// Whether this is the provider's own server.
    own: bool,
}

impl Endpoint {
    pub fn new(provider: &Provider, settings: &HttpSettings) -> Result<Self, ModelError> {
        let home = home(provider);
        let base = match (&settings.base_url, &home) {
            (Some(url), _) => parse_base(url)?,
            (None, home) => home.clone()?,
        };
        let (home, variables) = match provider.name {
            "ollama" => (parse_base(OLLAMA_CLOUD), &["OLLAMA_API_KEY"][..]),
            _ => (home, provider.key_variables),
        };
        let own = home.is_ok_and(|home| home.origin() == base.origin());
        let (key, key_variable) = match &settings.api_key {
            Some(key) => (tidy(key), None),
            None if own => variables.iter().find_map(|&n| Some((variable(n)?, n))).unzip(),
            None => (None, None),
        };
        if key.is_none() && own && provider.key_required {
            let message = format!(
                "there is no key for {}",
                provider.name.split('-').next().unwrap_or_default()
            );
            let advice = format!("Set {}, or pass one to `api_key`", variables.join(" or "));
            return Err(ModelError::new(ModelErrorKind::Auth, message).with_advice(advice));
        }
        Ok(Self { base, key, key_variable, own })
    }

    /// The base URL with these segments, each escaped, after its path.
    pub fn url(&self, segments: &[String]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// A server's own endpoint, outside its OpenAI-compatible part.
    pub fn beside_v1(&self, path: &str) -> Url {
        let root = self.base.path().trim_end_matches('/').trim_end_matches("/v1");
        let mut url = self.base.clone();
        url.set_path(&format!("{root}/{path}"));
        url
    }

    /// The base URL without its query, which may hold a secret.
    pub fn label(&self) -> String {
        self.base.origin().ascii_serialization() + self.base.path().trim_end_matches('/')
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.base.host_str().unwrap_or_default().trim_end_matches('.');
        let address = host.trim_matches(['[', ']']).parse().map(|ip: IpAddr| ip.to_canonical());
        address.is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
            || host == "localhost"
            || host.ends_with(".localhost")
    }

    /// The headers of every request, for an HTTP client that may or may not follow redirects.
    pub fn headers(&self, provider: &Provider, redirects: bool) -> Result<HeaderMap, ModelError> {
        let agent = concat!("typed-llm/", env!("CARGO_PKG_VERSION"));
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(USER_AGENT, HeaderValue::from_static(agent));
        if provider.wire == Wire::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
        let Some(key) = &self.key else { return Ok(headers) };
        // At a redirect to another origin reqwest drops `Authorization`, but no other key header.
        let (name, value) = match provider.key_header {
            KeyHeader::Only(name) if redirects => {
                return Err(config(format!(
                    "this HTTP client would pass `{name}` on at a redirect"
                ))
                .with_advice("Build it with `.redirect(reqwest::redirect::Policy::none())`"));
            }
            KeyHeader::Only(name) | KeyHeader::Prefers(name) if !redirects => (name, key.clone()),
            _ => (AUTHORIZATION.as_str(), format!("Bearer {key}")),
        };
        let value = HeaderValue::try_from(value).ok().filter(|_| key.is_ascii());
        let mut value = value.ok_or_else(|| {
            config("the key holds a line break or another character that no key has".into())
                .with_advice(self.key_advice())
        })?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok(headers)
    }

    pub fn key_advice(&self) -> String {
        match (&self.key, self.key_variable) {
            (Some(_), Some(variable)) => format!("Check the key in {variable}"),
            (Some(_), None) => "Check the key given to `api_key`".into(),
            (None, _) if self.own => "No key was sent: pass one to `api_key`".into(),
            (None, _) => "No key was sent, since one from the environment goes only to its own \
                          provider: pass one to `api_key`"
                .into(),
        }
    }
}

/// The provider's own base URL: the usual one, or the one in its variable.
fn home(provider: &Provider) -> Result<Url, ModelError> {
    let (name, path) = provider.url_variable.unwrap_or_default();
    match provider.url_variable.and_then(|_| variable(name)) {
        None if provider.base_url.is_empty() => {
            Err(config(format!("there is no endpoint for {}", provider.name))
                .with_advice(format!("Set {name}, or pass `{{endpoint}}{path}` to `base_url`")))
        }
        None => parse_base(provider.base_url),
        Some(host) if provider.name == "ollama" => ollama(host),
        Some(text) => {
            let mut url = parse_base(&text)?;
            if path.starts_with(url.path().trim_end_matches('/')) {
                url.set_path(path);
            }
            Ok(url)
        }
    }
}

/// `OLLAMA_HOST` may lack the scheme, and then the host or the port too.
fn ollama(host: String) -> Result<Url, ModelError> {
    let host = host.trim_end_matches('/').trim_end_matches("/v1");
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    parse_base(&match host {
        _ if host.contains("://") => format!("{host}/v1"),
        _ if host.starts_with(':') => format!("http://localhost{host}/v1"),
        _ if has_port => format!("http://{host}/v1"),
        _ => format!("http://{host}:11434/v1"),
    })
}

/// The text of the URL stays out of these errors, since it may hold a secret.
fn parse_base(text: &str) -> Result<Url, ModelError> {
    let invalid = |why: &dyn std::fmt::Display| {
        config(format!("the base URL is invalid: {why}"))
            .with_advice("Write it like `http://localhost:8080/v1`")
    };
    let url = Url::parse(text.trim_start_matches('\u{feff}')).map_err(|error| invalid(&error))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(invalid(&"it must begin with http:// or https://"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(config("the base URL holds a user name or password".into())
            .with_advice("Pass a key to `api_key`, or set an `authorization` header"));
    }
    Ok(url)
}

fn variable(name: &str) -> Option<String> {
    tidy(&std::env::var(name).ok()?)
}

/// Values read from a file often keep its byte order mark or line ending.
fn tidy(value: &str) -> Option<String> {
    Some(value.trim_start_matches('\u{feff}').trim().to_owned()).filter(|value| !value.is_empty())
}

fn config(message: String) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}
