//! JSON strings, with their `pattern` and `format`.

use std::cell::RefCell;

use derivre::{JsonQuoteOptions, Regex, RegexAst, RegexBuilder, StateID};
use serde_json::Value;

use crate::Error;

/// Any string, with no half of a surrogate pair.
const ANY: &str = concat!(
    r#""([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u(?i:"#,
    r#"[0-9a-cef][0-9a-f]{3}|d[0-7][0-9a-f]{2}|d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2}))*""#
);

/// Bounds the work of showing that a pattern matches anything.
const FUEL: u64 = 1_000_000;

/// An automaton, built as it is used, for a string and its quotes.
pub struct Pattern(RefCell<Regex>);

impl Pattern {
    /// A pattern that no automaton can follow, such as one with `\b`, restricts nothing.
    pub fn new(schema: &Value) -> Result<Self, Error> {
        let pattern =
            schema["pattern"].as_str().map(|pattern| RegexAst::SearchRegex(pattern.into()));
        let format = schema["format"].as_str().and_then(format).map(RegexAst::Regex);
        let rules: Vec<_> = pattern.into_iter().chain(format).collect();
        let build = |ast: RegexAst| {
            let mut builder = RegexBuilder::new();
            builder.mk(&ast).and_then(|root| builder.into_regex_limited(root, FUEL))
        };
        let quoted = |rule| RegexAst::JsonQuote(Box::new(rule), JsonQuoteOptions::regular());
        let ruled =
            (!rules.is_empty()).then(|| RegexAst::And(rules.into_iter().map(quoted).collect()));
        let regex = ruled
            .and_then(|ast| build(ast).ok())
            .map_or_else(|| build(RegexAst::Regex(ANY.into())), Ok);
        regex.map(|regex| Self(regex.into())).map_err(|error| Error::Schema(error.to_string()))
    }

    pub fn start(&self) -> StateID {
        self.0.borrow_mut().initial_state()
    }

    pub fn advance(&self, state: StateID, byte: u8) -> Option<StateID> {
        Some(self.0.borrow_mut().transition(state, byte)).filter(|state| !state.is_dead())
    }

    pub fn is_closed(&self, state: StateID) -> bool {
        self.0.borrow_mut().is_accepting(state)
    }
}

/// Formats that a model must convert to. Those that it copies, such as `email`, are left free:
/// forcing one would turn "none given" into an address.
fn format(name: &str) -> Option<String> {
    const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
    const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]{1,9})?";
    const ZONE: &str = "(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
    Some(match name {
        "date" => DATE.into(),
        "time" => format!("{TIME}{ZONE}"),
        "date-time" => format!("{DATE}T{TIME}{ZONE}"),
        "partial-time" => TIME.into(),
        "partial-date-time" => format!("{DATE}T{TIME}"),
        _ => return None,
    })
}
