//! Constraints in words, for descriptions and comments.

use serde_json::Value;

use super::keywords::{INTEGER_KEY, Object, VERBATIM, append, types};

/// The keywords that [`in_words`] pairs up or leaves unsaid.
const SPOKEN_FOR: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "title",
    "$comment",
];

/// Moves into the description each keyword that `keeps` refuses.
pub(super) fn demote(schema: &mut Value, keeps: impl Fn(&str, &Value) -> bool) {
    if schema.as_object().into_iter().flatten().all(|(key, value)| keeps(key, value)) {
        return;
    }
    let is_integer = types(schema).contains(&"integer");
    let Value::Object(keywords) = schema else { return };
    let (kept, refused): (Object, Object) =
        std::mem::take(keywords).into_iter().partition(|(key, value)| keeps(key, value));
    *keywords = kept;
    append(keywords, &in_words(&refused, is_integer).join(", "));
}

/// One phrase for each constraint or hint in `keywords`.
pub(super) fn in_words(keywords: &Object, is_integer: bool) -> Vec<String> {
    if keywords.is_empty() {
        return Vec::new();
    }
    let mut phrases = Vec::from_iter(bounds(keywords, is_integer));
    for (least, most, unit) in [
        ("minLength", "maxLength", "char"),
        ("minItems", "maxItems", "item"),
        ("minProperties", "maxProperties", "key"),
    ] {
        let plural = |count: &Value| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        phrases.extend(match (keywords.get(least), keywords.get(most)) {
            (Some(least), Some(most)) if least == most => Some(plural(most)),
            (Some(least), Some(most)) => Some(format!("{least} to {}", plural(most))),
            (Some(least), None) => Some(format!("at least {}", plural(least))),
            (None, most) => most.map(|most| format!("at most {}", plural(most))),
        });
    }
    let is_integer_key = keywords.get("$comment").is_some_and(|comment| comment == INTEGER_KEY);
    for (keyword, value) in
        keywords.iter().filter(|(keyword, _)| !SPOKEN_FOR.contains(&keyword.as_str()))
    {
        phrases.push(match (keyword.as_str(), value) {
            ("pattern", _) if is_integer_key => continue,
            ("default", Value::Null) | ("uniqueItems", Value::Bool(false)) => continue,
            ("pattern", Value::String(pattern)) => format!("matches /{pattern}/"),
            ("format", Value::String(format)) => format!("{format} format"),
            ("uniqueItems", _) => "no repeats".into(),
            ("multipleOf", _) => format!("a multiple of {value}"),
            ("default", _) => format!("default {value}"),
            ("examples", Value::Array(all)) => format!(
                "e.g. {}",
                all.iter().map(Value::to_string).collect::<Vec<_>>().join(" or ")
            ),
            ("not", _) if value["const"].is_number() => format!("not {}", value["const"]),
            ("propertyNames", _) if value["enum"].is_array() => {
                format!("keys among {}", value["enum"])
            }
            ("propertyNames", _) if value["$comment"] == INTEGER_KEY => {
                format!("each key is {}", value["description"].as_str().unwrap_or_default())
            }
            (VERBATIM, _) => "copied word for word from the input".into(),
            _ => format!("{keyword}: {value}"),
        });
    }
    phrases
}

/// The limits of a wide integer type are shorter, and plainer, as its name.
fn bounds(keywords: &Object, is_integer: bool) -> Option<String> {
    let (mut min, mut max) = (keywords.get("minimum"), keywords.get("maximum"));
    let mut words = Vec::new();
    let is = |bound: Option<&Value>, limit: f64| {
        is_integer && bound.and_then(Value::as_f64) == Some(limit)
    };
    for bits in [32, 64, 128] {
        let half = 2f64.powi(bits - 1);
        let (name, least, most) = match () {
            () if is(max, 2.0 * half - 1.0) => ("uint", 0.0, 2.0 * half - 1.0),
            () if is(max, half - 1.0) || is(min, -half) => ("int", -half, half - 1.0),
            () => continue,
        };
        words.push(format!("{name}{bits}"));
        (min, max) = (min.filter(|_| !is(min, least)), max.filter(|_| !is(max, most)));
    }
    // 10.0 is a token or two longer than 10.
    let short = |bound: &Value| bound.to_string().trim_end_matches(".0").to_owned();
    let (above, below) = (keywords.get("exclusiveMinimum"), keywords.get("exclusiveMaximum"));
    if let (Some(min), Some(max), None, None) = (min, max, above, below) {
        words.push(format!("{} to {}", short(min), short(max)));
    } else {
        let signs = [(">=", min), (">", above), ("<=", max), ("<", below)];
        let said: Vec<_> = signs
            .iter()
            .filter_map(|(sign, bound)| Some(format!("{sign} {}", short((*bound)?))))
            .collect();
        words.extend((!said.is_empty()).then(|| said.join(" and ")));
    }
    (!words.is_empty()).then(|| words.join(" "))
}
