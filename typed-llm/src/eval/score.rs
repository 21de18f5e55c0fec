//! Compares a value with the expected one, field by field.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How a value compares with the expected one.
///
/// A field is a string, number or boolean that either value has, at any depth. So an invented field
/// is wrong, as a missing one is, and one that both leave out earns nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The two are equal by `==`.
    pub exact: bool,
    /// The share of fields that are right, from 0 to 1. A failed extraction has 0.
    pub accuracy: f64,
    /// For each field, such as `lines[].quantity`, whether it was right wherever it occurs.
    pub fields: BTreeMap<String, bool>,
    /// The fields that are wrong.
    pub mismatches: Vec<Mismatch>,
}

/// One wrong field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// Where, such as `lines[1].quantity`.
    pub path: String,
    /// `null` if there should be nothing.
    pub expected: Value,
    /// `null` if there is nothing.
    pub actual: Value,
}

impl Score {
    pub(super) fn new(expected: &Value, actual: Option<&Value>, exact: bool) -> Self {
        let mut tally = Tally::default();
        tally.compare(
            "",
            "",
            expected,
            if exact { expected } else { actual.unwrap_or(&Value::Null) },
        );
        let Tally { right, fields, mismatches } = tally;
        let accuracy = match right + mismatches.len() {
            0 => f64::from(exact),
            all => right as f64 / all as f64,
        };
        Self { exact, accuracy, fields, mismatches }
    }
}

#[derive(Default)]
struct Tally {
    right: usize,
    fields: BTreeMap<String, bool>,
    mismatches: Vec<Mismatch>,
}

impl Tally {
    /// `field` is `path` without the positions in lists.
    fn compare(&mut self, path: &str, field: &str, expected: &Value, actual: &Value) {
        let dot = if path.is_empty() { "" } else { "." };
        let only_actual = keys(actual).filter(|key| expected.get(key).is_none());
        for key in keys(expected).chain(only_actual) {
            let (path, field) = (format!("{path}{dot}{key}"), format!("{field}{dot}{key}"));
            self.compare(&path, &field, &expected[key], &actual[key]);
        }
        for (index, expected, actual) in pair_items(items(expected), items(actual)) {
            self.compare(&format!("{path}[{index}]"), &format!("{field}[]"), expected, actual);
        }
        let (expected, actual) = (scalar(expected), scalar(actual));
        if expected.is_null() && actual.is_null() {
            return;
        }
        *self.fields.entry(field.to_owned()).or_insert(true) &= expected == actual;
        if expected == actual {
            self.right += 1;
        } else {
            let (path, expected, actual) = (path.to_owned(), expected.clone(), actual.clone());
            self.mismatches.push(Mismatch { path, expected, actual });
        }
    }
}

/// Equal items pair up wherever they stand, and the rest in order. So one missing item does not make
/// all after it wrong, and a set's order does not matter.
fn pair_items<'a>(
    expected: &'a [Value],
    actual: &'a [Value],
) -> Vec<(usize, &'a Value, &'a Value)> {
    let mut unpaired = HashMap::<&Value, Vec<usize>>::new();
    for (index, item) in actual.iter().enumerate().rev() {
        unpaired.entry(item).or_default().push(index);
    }
    let equal: Vec<_> = expected.iter().map(|item| unpaired.get_mut(item)?.pop()).collect();
    let mut rest: Vec<_> = unpaired.into_values().flatten().collect();
    rest.sort_unstable();
    let mut rest = rest.into_iter();

    let mut pairs = Vec::new();
    for (index, (item, equal)) in expected.iter().zip(equal).enumerate() {
        let partner = equal.or_else(|| rest.next());
        pairs.push((index, item, partner.map_or(&Value::Null, |partner| &actual[partner])));
    }
    pairs.extend(rest.map(|index| (index, &Value::Null, &actual[index])));
    pairs
}

fn keys(value: &Value) -> impl Iterator<Item = &String> {
    value.as_object().into_iter().flat_map(serde_json::Map::keys)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn scalar(value: &Value) -> &Value {
    if value.is_array() || value.is_object() { &Value::Null } else { value }
}
