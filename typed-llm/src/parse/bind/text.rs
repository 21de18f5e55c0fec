//! Strings, and the rules on them.

use std::borrow::Cow;

use super::{Binder, Place};
use crate::parse::names::{Match, fold};
use crate::parse::plan::Id;
use crate::parse::syntax::{BadEscape, Item, Kind};
use crate::parse::{IssueKind, Quote, RepairKind};
use crate::rules::{Length, Numeral, Rules};

/// Words that stand for a value, or for the lack of one, when they are not in quotes.
const PLACEHOLDERS: [&str; 21] = [
    "undefined",
    "nan",
    "inf",
    "infinity",
    "nil",
    "none",
    "null",
    "unknown",
    "n/a",
    "na",
    "tbd",
    "todo",
    "etc",
    "etc.",
    "string",
    "str",
    "number",
    "int",
    "integer",
    "float",
    "boolean",
];

pub(super) fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

impl Binder<'_> {
    pub(super) fn text(&mut self, id: Id, rules: &Rules, item: Item<'_>, place: &Place<'_>) {
        let start = self.log.json.len();
        let is_free = rules.length == Length::ANY
            && rules.pattern.is_none()
            && rules.format.is_none()
            && !rules.verbatim;
        if is_free
            && matches!(item.kind(), Kind::Plain | Kind::Escaped)
            && self.parser.choices.is_empty()
        {
            self.log.json.push_str(item.raw());
            return self.log.leaf(start);
        }
        let Some(content) = self.content(id, item, place) else { return };
        if item.kind() == Kind::Number {
            self.log.repair(RepairKind::Converted, item, place);
        }
        let parser = self.parser;
        let mut text = &*content;
        if let Some(choices) = parser.choices_at(|| place.path()) {
            let found = choices.find(text);
            let Some(index) = found.index() else {
                return self
                    .log
                    .issue(IssueKind::UnknownVariant, item, place, || format!("one of {choices}"));
            };
            if found != Match::Exact(index) {
                self.log.repair(RepairKind::Respelled, item, place);
            }
            text = choices.name(index);
        }
        if rules.verbatim {
            let Some(quoted) = self.quote(text, item, place) else {
                return self.mismatch(IssueKind::NotInInput, id, item, place);
            };
            text = quoted;
        }
        if !rules.admit_text(text) {
            let kind = match rules.format {
                _ if !rules.length.admits_text(text) => IssueKind::Length,
                Some(format) if !format.matches(text) => IssueKind::Format,
                _ => IssueKind::Pattern,
            };
            return self.mismatch(kind, id, item, place);
        }
        self.log.string(text);
        self.log.leaf(start);
    }

    /// The string that `item` is, with a number kept as typed.
    pub(super) fn content<'a>(
        &mut self,
        id: Id,
        item: Item<'a>,
        place: &Place<'_>,
    ) -> Option<Cow<'a, str>> {
        let is_text = match item.kind() {
            Kind::Number => true,
            Kind::Word => Numeral::new(item.raw()).is_some() || is_bare_text(item, place),
            kind => kind.is_string(),
        };
        if !is_text {
            self.mismatch(IssueKind::WrongType, id, item, place);
            return None;
        }
        item.text().map_err(|bad| self.bad_escape(bad, item, place)).ok()
    }

    pub(super) fn bad_escape(&mut self, bad: BadEscape, item: Item<'_>, place: &Place<'_>) {
        let (kind, expected) = match bad {
            BadEscape::LoneSurrogate => (IssueKind::Syntax, "both halves of a surrogate pair"),
            BadEscape::TwoReadings => {
                (IssueKind::Ambiguous, r"a string with each backslash written as \\")
            }
        };
        self.log.issue(kind, item, place, || expected.to_owned());
    }
}

impl<'p> Binder<'p> {
    /// The source's own spelling of `text`, which is all that can be said when there is no source.
    fn quote<'t>(&mut self, text: &'t str, item: Item<'_>, place: &Place<'_>) -> Option<&'t str>
    where
        'p: 't,
    {
        let Some(source) = &self.parser.context.source else {
            if self.log.is_listing() {
                self.log.unchecked.push(place.path());
            }
            return Some(text);
        };
        let span = source.find(text, self.source_at)?;
        let quoted = &source.text()[span.clone()];
        self.source_at = span.end;
        if quoted != text {
            self.log.repair(RepairKind::SourceSpelling, item, place);
        }
        if self.log.is_listing() {
            self.log.quotes.push(Quote { path: place.path(), span });
        }
        Some(quoted)
    }
}

/// Whether unquoted words are a string's content, and not a placeholder, a variable or code.
fn is_bare_text(item: Item<'_>, place: &Place<'_>) -> bool {
    let word = item.raw();
    let is_plain = |character: char| character.is_alphanumeric() || " -'’.@/&".contains(character);
    let is_variable = !word.contains([' ', '@']) && word.contains('.');
    let repeats_key = matches!(place, Place::Key(_, key) if fold(key) == fold(word));
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(is_plain)
        && !(is_placeholder(word) || is_variable || repeats_key || word.contains(".."))
}
