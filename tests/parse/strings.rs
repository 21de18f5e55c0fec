//! Escapes at every offset of the strict reader's blocks and buffers.

use proptest::prelude::*;
use proptest::sample::select;
use typed_llm::Parser;

use super::numbers::seeded;

const PIECES: &[&str] = &[
    "a",
    "plain words, ",
    "a run of plain words that is longer than two blocks",
    "é",
    "中",
    "😀",
    r#"\""#,
    r"\\",
    r"\/",
    r"\n",
    r"\t",
    r"\u0000",
    r"\u00e9",
    r"\u4E2d",
    r"\ud83d\ude00",
];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn strings_decode_as_in_serde_json(
        pieces in prop::collection::vec(select(PIECES), 0..120),
        end in select(&["\"]", "\"]                                                                 ", "", "\\", "\\u00", "\n\"]", "\\ud83d\"]"][..]),
    ) {
        let json = format!("[\"{}{end}", pieces.concat());
        let ours = Parser::new().allow_repairs(false).parse::<Vec<String>>(&json);
        prop_assert_eq!(ours.ok(), serde_json::from_str(&json).ok());
    }
}
