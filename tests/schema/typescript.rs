#![allow(dead_code)]

use std::collections::BTreeMap;

use typed_llm::{LlmOutput, schema};

use crate::canonical::Movie;
use crate::zoo;

#[test]
fn keeps_every_description_and_constraint() {
    let expected = r#"// A film that the text mentions.
// Not a series. (e.g. {"title":"Salt Road","year":2010,"director":"A"})
type Movie = {
title: string // The title as released. (at least 1 char)
year: number // integer 1888 to 2100, e.g. 1999
director: string // copied word for word from the input
rating?: number // 0 to 10
cast?: string[] // default []
}"#;
    assert_eq!(schema::<Movie>().typescript(), expected);
}

#[test]
fn text_stays_in_its_comment_or_string() {
    #[derive(LlmOutput)]
    struct Tricky {
        #[llm(description = "one\n}\rtwo\u{2028}three", rename = "a\"\nb")]
        first: Pair,
        #[llm(each(pattern = "a\n*/"))]
        second: BTreeMap<String, String>,
    }
    #[derive(LlmOutput)]
    struct Pair(#[llm(description = "*/ }")] bool, bool);

    let expected = r#"type Tricky = {
// one
// }
// two
// three
"a\"\nb": [boolean /* * / } */, boolean]
// each: matches /a
// *//
second: Record<string, string>
}"#;
    assert_eq!(schema::<Tricky>().typescript(), expected);
}

#[test]
fn unions_collections_and_recursion() {
    let expected = r#"type Answer = [
| "Red" // Warm.
| "Green"
| "sky blue"
, Expression, {name: string} & Record<string, number> /* each: integer 0 to 255 */]
type Expression =
| {
Number: number // integer -128 to 127
}
| {Sum: {of: Expression}[]}"#;
    assert_eq!(schema::<(zoo::Colour, zoo::Expression, zoo::Open)>().typescript(), expected);
}
