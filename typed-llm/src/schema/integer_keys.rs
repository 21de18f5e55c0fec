//! The keys of a map from integers, which JSON writes as strings.

use serde_json::{Value, json};

use super::keywords::INTEGER_KEY;
use crate::shape::Integer;

pub(super) fn schema(Integer { min, max, nonzero }: Integer) -> Value {
    let mut patterns = between(u128::try_from(min).unwrap_or(0).max(nonzero.into()), max);
    if min < 0 {
        patterns.push(format!("-(?:{})", between(1, min.unsigned_abs()).join("|")));
    }
    json!({
        "type": "string",
        "description": format!("an integer from {min} to {max}{}", if nonzero && min < 0 { ", not 0" } else { "" }),
        "pattern": format!("^(?:{})$", patterns.join("|")),
        "$comment": INTEGER_KEY,
    })
}

/// Patterns that between them match the numbers from `least` to `most`, in decimal.
fn between(mut least: u128, most: u128) -> Vec<String> {
    let mut patterns = Vec::new();
    while least <= most {
        // The widest block of numbers that starts here and differs only in its last digits.
        let fits = |size: u128| least > 0 && least.is_multiple_of(size) && most - least >= size - 1;
        let free = (1..=38).take_while(|&digits| fits(10u128.pow(digits))).last().unwrap_or(0);
        let size = 10u128.pow(free);
        let (head, first) = (least / size / 10, least / size % 10);
        let last = (first + ((most - least - (size - 1)) / size).min(9)).min(9);
        let head = if head == 0 { String::new() } else { head.to_string() };
        let tail = if free == 0 { String::new() } else { format!("[0-9]{{{free}}}") };
        patterns.push(format!("{head}[{first}-{last}]{tail}"));
        let Some(next) =
            (last - first + 1).checked_mul(size).and_then(|count| least.checked_add(count))
        else {
            break;
        };
        least = next;
    }
    patterns
}
