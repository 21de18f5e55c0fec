//! Unfriendly surroundings. Clippy runs on this file with its pedantic lints.
#![deny(clippy::pedantic, clippy::nursery, unused, unused_qualifications)]
#![forbid(unsafe_code)]

use crate::clean;

#[no_implicit_prelude]
mod bare {
    #![allow(dead_code, non_camel_case_types, non_upper_case_globals)]

    struct Result;
    struct Option;
    struct Some;
    struct None;
    struct Ok;
    struct Default;
    struct Clone;
    struct usize;
    struct bool;
    struct str;
    mod core {}
    mod std {}
    const reader: u8 = 0;

    const fn short(text: &::std::primitive::str) -> ::std::result::Result<(), u8> {
        if text.len() < 9 { ::std::result::Result::Ok(()) } else { ::std::result::Result::Err(9) }
    }

    #[derive(::typed_llm::LlmOutput)]
    #[llm(strict_for(openai), example(input = "a", output = { "type": "a", "kind": "Unit" }))]
    pub struct Every {
        /// Raw.
        #[llm(validate = short, pattern = "^a", length = 1..5, verbatim, example = "ab")]
        pub r#type: ::std::string::String,
        #[llm(default = 3, range = 1..=2 + 1)]
        pub r#loop: u8,
        #[llm(validate = short, format = "email")]
        pub mail: ::std::option::Option<::std::string::String>,
        #[llm(flatten)]
        pub rest: Choice,
        #[llm(skip)]
        pub skipped: u8,
    }

    #[derive(::typed_llm::LlmOutput)]
    #[llm(tag = "kind", content = "body")]
    pub enum Choice {
        Unit,
        Pair(u8, #[llm(via_serde(as = u8))] u16),
        r#Named { value: u8 },
    }
}

#[test]
fn with_no_prelude_and_its_names_taken() {
    let every: bare::Every = clean(r#"{"type": "ab", "kind": "Pair", "body": [1, 2]}"#);
    assert_eq!((every.r#type.as_str(), every.r#loop), ("ab", 3));
    assert!(matches!(every.rest, bare::Choice::Pair(1, 2)));
}

macro_rules! measured {
    ($name:ident, $field:ident: $type:ty, $range:expr, $default:expr, $(#[$more:meta])*) => {
        #[derive(Debug, typed_llm::LlmOutput)]
        struct $name {
            $(#[$more])*
            #[llm(range = $range, default = $default)]
            $field: $type,
        }
    };
}

#[test]
fn inside_macro_rules() {
    measured!(Depth, metres: Option<i32>, -10..=0, -1, #[doc = concat!("How ", "deep.")]);
    assert_eq!(clean::<Depth>("{}").metres, Some(-1));
    assert_eq!(crate::faults::<Depth>(r#"{"metres": 1}"#), ["metres"]);
    assert_eq!(
        typed_llm::schema::<Depth>().json()["properties"]["metres"]["description"],
        "How deep."
    );
}

mod facade {
    pub use typed_llm as llm;
}

#[test]
fn through_another_path_with_private_parts() {
    #[derive(facade::llm::LlmOutput)]
    #[llm(crate = "facade::llm")]
    struct Private(u8);

    #[derive(facade::llm::LlmOutput)]
    #[llm(crate = facade::llm)]
    pub struct Public(Private);

    assert_eq!(clean::<Public>("1").0.0, 1);
}
