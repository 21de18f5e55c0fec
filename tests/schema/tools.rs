#![allow(dead_code)]

use serde_json::json;
use typed_llm::{Dialect, LlmOutput, WireSchema, schema};

use crate::zoo;

#[test]
fn each_variant_is_a_tool_without_its_tag() {
    #[derive(LlmOutput)]
    #[llm(tag = "type", rename_all = "snake_case")]
    enum Action {
        /// Look it up.
        #[llm(example = { "query": "tides" })]
        Search { query: String },
        /// Give up.
        Stop,
    }
    let [search, stop, nothing] = schema::<Option<Action>>().tools() else { panic!() };
    assert_eq!(
        (search.name(), search.description(), stop.description()),
        ("search", "Look it up.", "Give up.")
    );
    assert_eq!(
        (&search["required"], &search["examples"]),
        (&json!(["query"]), &json!([{"query": "tides"}]))
    );
    assert_eq!((&stop["properties"], nothing.is_none()), (&json!({}), true));
    assert_eq!(schema::<zoo::Colour>().tools().len(), 1);
}

#[test]
fn any_name_becomes_a_valid_and_unique_one() {
    #[derive(LlmOutput)]
    enum 请求 {
        /// 查询天气。
        天气 {
            城市: String,
        },
        音乐 {
            歌手: String,
        },
        #[llm(rename = "a b")]
        Spaced(u8),
        #[llm(rename = "a.b")]
        Dotted(u8),
        #[llm(rename = "3d")]
        Digit,
        #[llm(
            rename = "a very long name that goes on and on well past the sixty-four characters allowed"
        )]
        Long,
    }
    let tools = schema::<请求>().tools_for(Dialect::OpenAi).unwrap();
    let names: std::collections::HashSet<_> =
        tools.iter().map(WireSchema::name).chain([schema::<请求>().name()]).collect();
    assert_eq!(names.len(), 7);
    for name in names {
        assert!(
            name.len() <= 64 && name.starts_with(|letter: char| letter.is_ascii_alphabetic()),
            "{name}"
        );
        assert!(
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)),
            "{name}"
        );
    }
    assert_eq!(
        (tools[0].description(), &tools[0]["required"]),
        ("天气\n查询天气。", &json!(["城市"]))
    );
}

#[test]
fn anthropic_sums_optionals_over_the_tools() {
    #[derive(LlmOutput)]
    struct Three {
        a: Option<u8>,
        b: Option<u8>,
        c: Option<u8>,
    }
    #[derive(LlmOutput)]
    enum Request {
        A(Three, Three, Three),
        B(Three, Three, Three),
        C(Three, Three, Three),
    }
    assert!(
        schema::<Request>()
            .tools_for(Dialect::Anthropic)
            .unwrap_err()
            .to_string()
            .contains("has 27")
    );
}
