//! Seeded JSON values that are valid for a schema, or nearly.

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

const TEXTS: &[&str] = &[
    "",
    "a",
    "ab",
    "AB",
    "abc",
    "10115",
    "中文",
    "😀",
    "e\u{301}",
    "a b",
    "\"\\\n\u{0}",
    "```",
    "</think>",
    "0",
    "7",
    "-7",
    "255",
    "256",
    "-0",
    "007",
    "1.50",
    "null",
    "a much longer piece of text",
];

/// Valid and invalid strings of each format.
const FORMATTED: &[(&str, &[&str])] = &[
    ("email", &["a@example.com", "first.last+tag@example.org", "a@", "A <a@example.com>"]),
    ("uri", &["https://example.com/a?b#c", "urn:isbn:1", "/relative"]),
    ("uuid", &["3f2b8c1e-9d4a-4b6e-8f21-0c5d7e9a1b34", "3f2b8c1e9d4a4b6e8f210c5d7e9a1b34"]),
    ("date", &["2024-02-29", "1999-12-31", "2023-02-29", "2024-1-1"]),
    ("time", &["23:59:59Z", "01:02:03.5+05:30", "24:00:00Z", "12:00:00"]),
    (
        "date-time",
        &["2024-02-29T23:59:59Z", "2000-01-01T00:00:00.25-08:00", "2024-02-29 23:59:59Z"],
    ),
    ("ipv4", &["10.0.0.1", "255.255.255.255", "10.0.0.256", "010.0.0.1"]),
    ("ipv6", &["::1", "2001:db8::8a2e:370:7334", ":::1"]),
];

pub fn validator(schema: &Value) -> jsonschema::Validator {
    // By default it takes `Name <a@example.com>`, which RFC 5321 does not.
    let addresses = jsonschema::EmailOptions::default().without_display_text();
    jsonschema::options()
        .should_validate_formats(true)
        .with_email_options(addresses)
        .build(schema)
        .unwrap()
}

pub struct Generator<'a> {
    root: &'a Value,
    rng: TestRng,
    /// One choice in this many ignores the schema.
    slip: usize,
}

impl<'a> Generator<'a> {
    pub fn new(root: &'a Value, slip: usize) -> Self {
        Self { root, rng: TestRng::deterministic_rng(RngAlgorithm::ChaCha), slip }
    }

    pub fn value(&mut self) -> Value {
        self.of(self.root, 0)
    }

    fn below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    fn slips(&mut self) -> bool {
        self.below(self.slip) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn of(&mut self, schema: &'a Value, depth: usize) -> Value {
        if let Some(target) = schema["$ref"].as_str() {
            return self
                .of(self.root.pointer(&target[1..]).expect("a reference must resolve"), depth);
        }
        if self.slips() || depth > 12 {
            return self.anything();
        }
        if let Some(value) = schema.get("const") {
            return value.clone();
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        }
        if let Some(forms) = schema["anyOf"].as_array() {
            let form = &forms[self.below(forms.len())];
            return self.of(form, depth + 1);
        }
        let name = schema["type"]
            .as_array()
            .map_or_else(|| schema["type"].clone(), |names| self.pick(names));
        match name.as_str() {
            Some("null") => Value::Null,
            Some("boolean") => self.pick(&[true, false]).into(),
            Some("integer") => self.number(schema, true),
            Some("number") => self.number(schema, false),
            Some("string") => self.text(schema).into(),
            Some("array") => match schema["prefixItems"].as_array() {
                Some(items) => items.iter().map(|item| self.of(item, depth + 1)).collect(),
                None => (0..self.count(schema, "Items", depth))
                    .map(|_| self.of(&schema["items"], depth + 1))
                    .collect(),
            },
            Some("object") => self.object(schema, depth + 1),
            _ => self.anything(),
        }
    }

    fn anything(&mut self) -> Value {
        self.pick(&[
            json!(null),
            json!(true),
            json!(3),
            json!(-0.5),
            json!("x"),
            json!([]),
            json!([1, "a"]),
            json!({}),
            json!({"k": [null]}),
        ])
    }

    fn count(&mut self, schema: &Value, what: &str, depth: usize) -> usize {
        let bound = |end| schema[format!("{end}{what}")].as_u64().map(|count| count as usize);
        let least = bound("min").unwrap_or(0);
        let most = bound("max").unwrap_or(least + 2);
        match () {
            () if self.slips() => self.pick(&[least.saturating_sub(1), most + 1]),
            () if depth > 4 => least,
            () => least + self.below(most - least + 1),
        }
    }

    fn number(&mut self, schema: &Value, whole: bool) -> Value {
        let ends = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
        let mut choices: Vec<Value> = ends
            .iter()
            .filter_map(|end| schema.get(end))
            .filter(|end| !whole || !end.is_f64())
            .cloned()
            .collect();
        if self.slips() {
            let whole_ends = choices.iter().filter_map(Value::as_i64).collect::<Vec<_>>();
            choices = whole_ends
                .iter()
                .flat_map(|end| [end.saturating_sub(1).into(), end.saturating_add(1).into()])
                .collect();
            choices.extend([json!(0), json!(0.5), json!(-1e-9)]);
        } else if !whole {
            choices.extend([json!(0.1), json!(f64::from(self.rng.next_u32()) / 4.3e9), json!(1)]);
        } else if choices.is_empty() {
            choices.push(json!(1));
        }
        self.pick(&choices)
    }

    fn text(&mut self, schema: &Value) -> &'static str {
        let format = FORMATTED.iter().find(|(name, _)| schema["format"] == *name);
        let all = format.map_or(TEXTS, |(_, texts)| texts);
        let is_constrained = ["format", "pattern", "minLength", "maxLength"]
            .iter()
            .any(|key| schema.get(key).is_some());
        if !is_constrained || self.slips() {
            return self.pick(all);
        }
        let validator = validator(schema);
        let extra = ["12:30:00", "2024-02-29T12:30:00"];
        let valid: Vec<_> = all
            .iter()
            .chain(&extra)
            .copied()
            .filter(|text| validator.is_valid(&json!(text)))
            .collect();
        self.pick(&valid)
    }

    fn object(&mut self, schema: &'a Value, depth: usize) -> Value {
        let mut object = serde_json::Map::new();
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let required =
                schema["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
            if if required { !self.slips() } else { depth < 5 && self.below(2) == 0 } {
                object.insert(key.clone(), self.of(property, depth));
            }
        }
        if schema["additionalProperties"].is_object() {
            for _ in 0..self.count(schema, "Properties", depth) {
                let key = schema.get("propertyNames").map(|keys| self.of(keys, depth));
                let key = key.as_ref().and_then(Value::as_str).unwrap_or_else(|| self.pick(TEXTS));
                object.insert(key.to_owned(), self.of(&schema["additionalProperties"], depth));
            }
        } else if self.slips() {
            object.insert("surplus".into(), 1.into());
        }
        object.into()
    }
}
