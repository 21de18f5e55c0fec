//! The same 200 types, with each library's attributes: of every ten, seven structs of eight
//! fields, two enums of five names, and one tagged enum of three variants.

use std::fmt::Write;

const TYPES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Derives {
    Ours,
    /// `Deserialize` and `JsonSchema`.
    Two,
    /// Those and garde's `Validate`, whose attributes schemars reads too.
    Three,
}

/// A type, our attribute, and garde's.
const FIELDS: [(&str, &str, &str); 10] = [
    ("String", "length = 1..=80", "length(min = 1, max = 80)"),
    ("u16", "range = 1888..=2100", "range(min = 1888, max = 2100)"),
    ("Option<String>", "", "skip"),
    ("f64", "range = 0.0..=10.0", "range(min = 0.0, max = 10.0)"),
    ("Vec<String>", "", "skip"),
    ("bool", "", "skip"),
    ("String", r#"format = "email""#, "email"),
    ("Option<i64>", "", "skip"),
    ("String", "", "skip"),
    ("String", r#"pattern = "^[A-Z]{3}$""#, r#"pattern("^[A-Z]{3}$")"#),
];

pub fn source(derives: Derives, used: bool) -> String {
    let (list, prefix) = match derives {
        Derives::Ours => ("typed_llm::LlmOutput", "llm"),
        Derives::Two => ("serde::Deserialize, schemars::JsonSchema", "serde"),
        Derives::Three => ("serde::Deserialize, schemars::JsonSchema, garde::Validate", "serde"),
    };
    let mut code = String::new();
    for index in 0..TYPES {
        let fields = |count, public| fields(derives, index, count, public);
        let item = match index % 10 {
            0 | 5 => format!(
                "#[{prefix}(rename_all = \"snake_case\")] pub enum T{index} {{ VeryLow, Low, Medium, High, VeryHigh }}"
            ),
            9 => format!(
                "#[{prefix}(tag = \"type\")] pub enum T{index} {{ Search {{ {} }}, Reply {{ {} }}, Stop }}",
                fields(3, ""),
                fields(2, "")
            ),
            _ => format!("pub struct T{index} {{ {} }}", fields(8, "pub")),
        };
        writeln!(code, "/// The type numbered {index}.\n#[derive({list})]\n{item}").unwrap();
        if used {
            let (parse, schema) = match derives {
                Derives::Ours => {
                    ("typed_llm::parse(text).ok()", "typed_llm::schema::<T>().to_string()")
                }
                Derives::Two => (
                    "serde_json::from_str(text).ok()",
                    "schemars::schema_for!(T).as_value().to_string()",
                ),
                Derives::Three => (
                    "serde_json::from_str(text).ok().filter(|value: &T| garde::Validate::validate(value).is_ok())",
                    "schemars::schema_for!(T).as_value().to_string()",
                ),
            };
            let body = format!("type T = T{index}; ({parse}, {schema})");
            writeln!(
                code,
                "pub fn use_{index}(text: &str) -> (Option<T{index}>, String) {{ {body} }}"
            )
            .unwrap();
        }
    }
    code
}

/// The last field is of the type before.
fn fields(derives: Derives, index: usize, count: usize, public: &str) -> String {
    let nested = format!("{}<T{}>", ["Vec", "Option"][index % 2], index - 1);
    let field = |position: usize| {
        let (ty, ours, garde) = match position + 1 == count {
            true => (nested.as_str(), "", "dive"),
            false => FIELDS[(index + position) % FIELDS.len()],
        };
        let attribute = match derives {
            Derives::Three => format!("#[garde({garde})]"),
            _ if ours.is_empty() => String::new(),
            Derives::Ours => format!("#[llm({ours})]"),
            Derives::Two => format!("#[schemars({garde})]"),
        };
        format!(
            "/// What field {position} means.\n{attribute} {public} field_number_{position}: {ty},\n"
        )
    };
    (0..count).map(field).collect()
}
