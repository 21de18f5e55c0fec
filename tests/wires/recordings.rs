//! Reads ../shared/recordings and ../shared/request-schemas.

use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::Value;

use crate::server::Response;
use crate::shared::shared;

pub struct Recording {
    /// `WIRE/NAME`
    pub name: String,
    pub json: Value,
}

/// Empty when the recordings are absent.
pub static ALL: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    let Some(root) = shared("recordings") else { return Vec::new() };
    let mut all = Vec::new();
    for (_, wire) in crate::WIRES {
        for entry in std::fs::read_dir(root.join(wire)).unwrap() {
            let path = entry.unwrap().path();
            let name = format!("{wire}/{}", path.file_stem().unwrap().display());
            let json = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            all.push(Recording { name, json });
        }
    }
    assert!(all.len() >= 100);
    all
});

pub fn named(name: &str) -> Option<&'static Recording> {
    (!ALL.is_empty()).then(|| ALL.iter().find(|recording| recording.name == name).expect(name))
}

impl Recording {
    pub fn wire(&self) -> &str {
        self.json["wire"].as_str().unwrap()
    }

    /// The `provider:model` that speaks as the recording does.
    pub fn model(&self) -> String {
        let provider = match (self.wire(), self.json["provider"].as_str().unwrap()) {
            ("openai-chat", "gemini" | "snowflake") => "openai",
            ("openai-responses", "openai") => "openai-responses",
            (_, "vertex") => "gemini",
            (_, provider) => provider,
        };
        format!("{provider}:{}", self.json["model"].as_str().unwrap())
    }

    pub fn is_stream(&self) -> bool {
        self.json["stream"] == true
    }

    pub fn response(&self) -> Response {
        let recorded = &self.json["response"];
        let headers = recorded["headers"].as_object().unwrap();
        let (status, body) =
            (recorded["status"].as_u64().unwrap(), recorded["body"].as_str().unwrap());
        let kind = headers.get("content-type").map_or("", |kind| kind.as_str().unwrap());
        let others = headers.iter().filter(|(name, _)| *name != "content-type");
        others.fold(Response::new(status as u16, kind, body), |response, (name, value)| {
            response.header(name, value.as_str().unwrap())
        })
    }
}

/// Checks a request body against its wire's schema, where the schemas are present.
pub fn assert_valid(wire: &str, body: &Value) {
    static SCHEMAS: LazyLock<Vec<(&str, Validator)>> = LazyLock::new(|| {
        let Some(root) = shared("request-schemas") else { return Vec::new() };
        let load = |(_, wire)| {
            let text = std::fs::read(root.join(format!("{wire}.json"))).unwrap();
            (wire, jsonschema::validator_for(&serde_json::from_slice(&text).unwrap()).unwrap())
        };
        crate::WIRES.map(load).into()
    });
    for (_, schema) in SCHEMAS.iter().filter(|(name, _)| *name == wire) {
        assert!(schema.is_valid(body), "not a valid {wire} request: {body:#}");
    }
}
