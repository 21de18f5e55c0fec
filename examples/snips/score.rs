//! How answers compare with their labels.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;

#[derive(Default)]
pub struct Score {
    pub cases: usize,
    intents: usize,
    exact: usize,
    hits: usize,
    given: usize,
    wanted: usize,
    invented: usize,
}

impl Score {
    pub fn add(&mut self, input: &str, answer: &Value, expected: &Value) {
        let (given, wanted) = (slots(answer), slots(expected));
        let same_intent = answer["intent"] == expected["intent"];
        self.cases += 1;
        self.intents += usize::from(same_intent);
        self.exact += usize::from(same_intent && given == wanted);
        self.hits += given.intersection(&wanted).count();
        self.given += given.len();
        self.wanted += wanted.len();
        self.invented +=
            given.iter().filter(|(_, text)| !input.to_lowercase().contains(text)).count();
    }
}

/// Each slot and its text, ignoring case and outer space.
fn slots(value: &Value) -> HashSet<(&str, String)> {
    let fields = value.as_object().into_iter().flatten().filter(|(name, _)| *name != "intent");
    let texts =
        fields.filter_map(|(name, text)| Some((&**name, text.as_str()?.trim().to_lowercase())));
    texts.filter(|(_, text)| !text.is_empty()).collect()
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, intents, exact, hits, given, wanted, invented } = *self;
        let f1 = 2.0 * hits as f64 / (given + wanted).max(1) as f64;
        write!(
            f,
            "intents {intents}/{cases}, whole value right {exact}/{cases}, slot F1 {f1:.2}, \
             values not in the input {invented}/{given}"
        )
    }
}
