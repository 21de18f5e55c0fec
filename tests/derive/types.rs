use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;

use serde_json::json;
use typed_llm::{LlmOutput, StreamParser};

use crate::{clean, faults};

#[test]
fn structs_of_each_style() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Unit;
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Empty {}
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Stars(#[llm(range = 1..=5)] u8);
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Point(f32, #[llm(skip)] bool, #[llm(range = 0..)] f32);

    assert_eq!(clean::<(Unit, Empty)>("[null, {}]"), (Unit, Empty {}));
    assert_eq!(clean::<Stars>("5"), Stars(5));
    assert_eq!(faults::<Vec<Stars>>("[1, 6]"), ["[1]"]);
    assert_eq!(clean::<Point>("[-1, 2.5]"), Point(-1.0, false, 2.5));
    assert_eq!(faults::<Point>("[-1, -2.5]"), ["[1]"]);
}

#[test]
fn integer_widths_bound_the_value() {
    #[derive(Debug, LlmOutput)]
    struct Widths {
        small: i8,
        count: NonZero<u16>,
        #[llm(range = 1..=u128::MAX)]
        huge: u128,
    }
    let widths: Widths = clean(
        r#"{"small": -128, "count": 65535, "huge": 340282366920938463463374607431768211455}"#,
    );
    assert_eq!((widths.small, widths.count.get(), widths.huge), (i8::MIN, u16::MAX, u128::MAX));
    assert_eq!(
        faults::<Widths>(r#"{"small": 128, "count": 0, "huge": 0}"#),
        ["count", "huge", "small"]
    );
}

#[test]
fn unit_enums_and_newtypes_are_keys() {
    #[derive(Debug, PartialEq, Eq, Hash, LlmOutput)]
    #[llm(rename_all = "lowercase")]
    enum Day {
        Mon,
        Tue,
    }
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, LlmOutput)]
    struct Id(u8);

    assert_eq!(clean::<HashMap<Day, u8>>(r#"{"tue": 2}"#), HashMap::from([(Day::Tue, 2)]));
    assert_eq!(clean::<BTreeMap<Id, Day>>(r#"{"7": "mon"}"#), BTreeMap::from([(Id(7), Day::Mon)]));
    assert_eq!(faults::<BTreeMap<Id, Day>>(r#"{"256": "mon"}"#).len(), 1);
}

#[test]
fn recursion_direct_and_mutual() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[llm(strict_for(openai, gemini))]
    struct Folder {
        #[llm(default)]
        entries: Vec<Entry>,
        parent: Option<Box<Self>>,
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    #[llm(strict_for(openai))]
    enum Entry {
        File(String),
        Folder(Folder),
    }
    let folder: Folder = clean(r#"{"entries": [{"Folder": {"entries": [{"File": "a"}]}}]}"#);
    let inner = Folder { entries: vec![Entry::File("a".into())], parent: None };
    assert_eq!(folder, Folder { entries: vec![Entry::Folder(inner)], parent: None });
    assert_eq!(
        faults::<Folder>(r#"{"parent": {"entries": [{"File": []}]}}"#),
        ["parent.entries[0].File"]
    );
}

#[test]
fn a_lifetime_for_cow() {
    #[derive(Debug, LlmOutput)]
    struct Note<'a> {
        #[llm(length = 1..)]
        text: Cow<'a, str>,
    }
    assert_eq!(clean::<Note<'_>>(r#"{"text": "hi"}"#).text, "hi");
}

#[test]
fn a_tagged_struct_has_a_constant_field() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[llm(tag = "type")]
    struct LineItem {
        sku: String,
    }
    assert_eq!(
        clean::<LineItem>(r#"{"sku": "a", "type": "LineItem"}"#),
        LineItem { sku: "a".into() }
    );
    assert_eq!(faults::<LineItem>(r#"{"type": "Refund", "sku": "a"}"#), ["type"]);
}

#[test]
fn the_partial_mirrors_the_type() {
    #[derive(Debug, LlmOutput)]
    #[llm(tag = "kind")]
    #[allow(dead_code)]
    enum Step {
        Wait,
        Say { text: String, volume: Option<u8>, tags: Vec<String> },
    }
    type Arrived = <Step as LlmOutput>::Partial;

    let mut parser = StreamParser::<Step>::new();
    parser.push(r#"{"kind": "Say", "volume": 3, "text": "hel"#).unwrap();
    let partial = parser.partial().clone();
    assert_eq!(
        serde_json::to_value(&partial).unwrap(),
        json!({"kind": "Say", "text": "hel", "volume": 3})
    );
    let Some(Arrived::Say { text, volume, tags }) = partial.as_ref() else { panic!("{partial:?}") };
    assert_eq!((text.as_deref(), *volume, tags.is_none()), (Some("hel"), Some(3), true));
}
