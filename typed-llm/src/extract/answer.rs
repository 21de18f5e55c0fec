//! A value of the output type, and the way to parse one, with the type erased.

use std::any::Any;

use crate::LlmOutput;
use crate::parse::{ParseError, Parser, Quote, Repair, RepairKind};

/// A valid value of the output type.
pub(super) struct Answer {
    pub value: Box<dyn Any + Send>,
    pub repairs: Vec<Repair>,
    pub quotes: Vec<Quote>,
}

impl Answer {
    fn parse<T: LlmOutput + Send>(parser: &Parser, text: &str) -> Result<Self, ParseError> {
        let parsed = parser.parse_detailed::<T>(text)?;
        Ok(Self { value: Box::new(parsed.value), repairs: parsed.repairs, quotes: parsed.quotes })
    }

    /// The unknown keys that may have been meant for an absent field.
    pub fn doubts(&self) -> impl Iterator<Item = &Repair> {
        self.repairs
            .iter()
            .filter(|repair| repair.kind() == RepairKind::UnknownKeyBesideAbsentField)
    }

    pub fn into_value<T: 'static>(value: Box<dyn Any + Send>) -> T {
        *value.downcast().expect("a value comes from the parser of its own type")
    }
}

/// The parser's generic methods, for one type.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub parse: fn(&Parser, &str) -> Result<Answer, ParseError>,
    pub same: fn(&Parser, &str, &str) -> bool,
    pub tidy: fn(&Parser, &str) -> Option<String>,
}

impl Reading {
    pub fn of<T: LlmOutput + Send>() -> Self {
        Self { parse: Answer::parse::<T>, same: Parser::same_answer::<T>, tidy: Parser::tidy::<T> }
    }
}
