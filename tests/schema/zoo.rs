//! Types that between them use every kind, and that serde reads and writes too.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::num::NonZero;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use typed_llm::LlmOutput;

macro_rules! derived {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
        $item
    )*};
}

derived! {
    pub struct Numbers {
        a: i8,
        b: u16,
        c: i32,
        d: u64,
        e: i64,
        f: NonZero<i8>,
        #[llm(range = 3..10)]
        g: NonZero<u32>,
        #[llm(range = 0.0..1.0)]
        h: f32,
        #[llm(range = (Excluded(0), Included(2.5)))]
        i: Option<f64>,
        #[llm(range = ..=5)]
        j: usize,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Texts {
        one_char: char,
        #[llm(length = 1..=2)]
        short: Box<str>,
        #[llm(pattern = "^[A-Z]+$")]
        code: Option<Arc<str>>,
        #[serde(rename = "名前 \"q\"")]
        any: String,
        #[serde(default)]
        flag: bool,
    }

    pub struct Formats {
        #[llm(format = "email")] email: Option<String>,
        #[llm(format = "uri")] uri: Option<String>,
        #[llm(format = "uuid")] uuid: Option<String>,
        #[llm(format = "date")] date: Option<String>,
        #[llm(format = "time")] time: Option<String>,
        #[llm(format = "date-time")] moment: Option<String>,
        #[llm(format = "ipv4")] v4: Option<String>,
        #[llm(format = "ipv6")] v6: Option<String>,
    }

    pub struct Foreign {
        id: uuid::Uuid,
        link: url::Url,
        day: chrono::NaiveDate,
        at: chrono::DateTime<chrono::FixedOffset>,
        clock: chrono::NaiveTime,
        stamp: jiff::Timestamp,
        civil: jiff::civil::DateTime,
        price: rust_decimal::Decimal,
        ordered: IndexMap<String, u8>,
        host: std::net::Ipv4Addr,
    }

    #[derive(Eq, Hash, PartialOrd, Ord)]
    pub enum Colour {
        /// Warm.
        Red,
        Green,
        #[serde(rename = "sky blue")]
        Blue,
    }

    pub struct Collections {
        #[llm(length = 1..=2, each(range = 1..=3))]
        list: VecDeque<Option<u8>>,
        pair: (bool, [i8; 2]),
        set: BTreeSet<Colour>,
        #[llm(length = ..=2, each(length = 1..))]
        by_name: HashMap<String, String>,
        by_number: BTreeMap<i8, ()>,
        by_wide: BTreeMap<u64, bool>,
        /// Described, though its type is shared.
        by_colour: Option<BTreeMap<Colour, Colour>>,
    }

    pub struct Unit;
    pub struct Stars(#[llm(range = 1..=5)] u8);
    pub struct Point(f64, f64);

    pub enum External {
        Unit,
        Other,
        Newtype(Stars),
        Tuple(u8, Unit),
        Named { at: Point, note: Option<String> },
    }

    pub struct Size {
        width: u8,
        #[serde(default)]
        height: u8,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Internal {
        Unit,
        Sized(Size),
        Named { colour: Option<Colour> },
        Nested(Adjacent),
    }

    #[serde(tag = "t", content = "c")]
    pub enum Adjacent {
        Unit,
        Newtype(Vec<bool>),
        Tuple(u8, String),
        Named { size: Size },
    }

    #[serde(untagged)]
    pub enum Untagged {
        Number(i8),
        Text(String),
        Pair(bool, bool),
        Named { id: u8 },
        Nothing,
    }

    #[serde(tag = "kind")]
    pub struct Constant {
        #[serde(flatten)]
        size: Size,
        #[serde(flatten)]
        choice: Adjacent,
    }

    pub struct Open {
        name: String,
        #[serde(flatten)]
        more: BTreeMap<String, u8>,
    }

    pub struct Untyped {
        data: Value,
    }

    pub struct Tree<T> {
        value: T,
        #[serde(default = "Vec::new")]
        children: Vec<Tree<T>>,
    }

    pub enum Expression {
        Number(i8),
        Sum(Vec<Term>),
    }

    pub struct Term {
        of: Box<Expression>,
    }

    pub struct Both {
        stars: Tree<Stars>,
        colours: Tree<Colour>,
    }
}

/// Calls a generic function with each type.
macro_rules! each_type {
    ($function:ident) => {{
        use $crate::zoo::*;
        each_type!($function: Numbers, Texts, Formats, Foreign, Colour, Collections, Unit, Stars, Point, External,
            Internal, Adjacent, Untagged, Constant, Open, Untyped, Both, Expression, Vec<Internal>, Option<External>,
            Option<Expression>, Option<Size>, std::collections::BTreeMap<u8, Point>, String);
    }};
    ($function:ident: $($type:ty),*) => { $($function::<$type>();)* };
}

pub(crate) use each_type;
