//! Whole replies: the first byte picks the type, and serde_json is the oracle on valid JSON.

#![no_main]

#[expect(dead_code, reason = "each target uses a part of it")]
#[path = "../../tests/parse/types.rs"]
mod types;

use serde_json::Value;
use typed_llm::IssueKind;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&selector, Ok(reply))) =
        data.split_first().map(|(first, rest)| (first, str::from_utf8(rest)))
    else {
        return;
    };
    let subject = &types::SUBJECTS[usize::from(selector) % types::SUBJECTS.len()];
    let outcome = (subject.parse)(reply);
    assert_eq!((subject.repairs)(reply).err(), outcome.clone().err());
    if let Err(error) = &outcome {
        assert!(
            !error.issues().is_empty()
                && error.issues().iter().all(|issue| reply.get(issue.span()).is_some())
        );
    }
    // A stray closer, which changes nothing, keeps the strict reader out of it.
    if !reply.contains(['"', '\'', '“', '‘', '”', '’', '＂'])
        || reply.starts_with('{') && reply.ends_with('}')
    {
        let lenient = (subject.parse)(&format!("]\n{reply}"));
        if let (Ok(value), Ok(lenient)) = (&outcome, &lenient) {
            assert_eq!(value, lenient);
        }
    }

    let Ok(expected) = serde_json::from_str::<Value>(reply) else { return };
    for (reply, expected) in [
        (reply.to_owned(), expected.clone()),
        (format!("[{reply},]"), Value::Array(vec![expected])),
    ] {
        match typed_llm::parse::<Value>(&reply) {
            Ok(value) => assert_eq!(value, expected),
            // serde_json keeps the last of two values for one key, and rounds a long integer.
            Err(error) => assert!(
                error.issues().iter().all(|issue| issue.kind() == IssueKind::Ambiguous)
                    || error.to_string().contains("too long for an integer"),
                "{error}"
            ),
        }
    }
});
