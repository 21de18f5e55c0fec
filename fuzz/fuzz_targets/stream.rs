//! Streamed replies: the first byte picks the type and the second the chunks' size.

#![no_main]

#[expect(dead_code, reason = "each target uses a part of it")]
#[path = "../../tests/parse/types.rs"]
mod types;

use serde_json::Value;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [selector, size, reply @ ..] = data else { return };
    let Ok(reply) = str::from_utf8(reply) else { return };
    let starts = reply.char_indices().map(|(at, _)| at).step_by(usize::from(size % 16) + 1);
    let cuts: Vec<usize> = starts.chain([reply.len()]).collect();
    let chunks: Vec<&str> = cuts.windows(2).map(|cut| &reply[cut[0]..cut[1]]).collect();

    let subject = &types::SUBJECTS[usize::from(*selector) % types::SUBJECTS.len()];
    let (streamed, partial) = (subject.stream)(&chunks);
    assert_eq!(streamed, (subject.parse)(reply));

    // A long undecided token may leave the partial a little behind.
    if let (Ok(value), Ok(expected), "Value") =
        (streamed, serde_json::from_str::<Value>(reply), subject.name)
    {
        assert_eq!(value, expected);
        let is_prompt = reply.len() < 256 && (expected.is_array() || expected.is_object());
        assert!(!is_prompt || partial == expected, "{partial}");
    }
});
