//! Numbers, from any notation that loses nothing.

use std::borrow::Cow;

use super::{Binder, Place};
use crate::output::is_json_number;
use crate::parse::plan::{Form, Id};
use crate::parse::syntax::{Item, Kind};
use crate::parse::{IssueKind, RepairKind};
use crate::rules::{Number, Numeral};
use crate::shape::Integer;

impl Binder<'_> {
    pub(super) fn number(&mut self, id: Id, item: Item<'_>, place: &Place<'_>) {
        let (start, form) = (self.log.json.len(), &self.plan[id]);
        if item.kind() == Kind::Number && plainly_fits(form, item.raw()) {
            self.log.json.push_str(item.raw());
            return self.log.leaf(start);
        }
        match self.write_number(form, item) {
            Ok(is_clean) => {
                if !is_clean {
                    self.log.repair(RepairKind::Converted, item, place);
                }
                self.log.leaf(start);
            }
            Err(kind) => self.mismatch(kind, id, item, place),
        }
    }

    /// Says whether the number was already in a form that the strict reader takes.
    #[inline(never)]
    fn write_number(&mut self, form: &Form, item: Item<'_>) -> Result<bool, IssueKind> {
        let is_json = item.kind() == Kind::Number;
        let written =
            if is_json { item.raw().into() } else { item.name().ok_or(IssueKind::WrongType)? };
        let text =
            if is_json { Cow::Borrowed(&*written) } else { without_grouping(written.trim()) };
        let numeral = Numeral::new(&text).ok_or(IssueKind::WrongType)?;
        // `[1,000]` is lexed as 1 and 000, and 010 may be octal.
        if item.kind() == Kind::Word && numeral.has_leading_zero() {
            return Err(IssueKind::Ambiguous);
        }
        let json = &mut self.log.json;
        let (fits, is_clean) = match form {
            Form::Integer { bounds, range } => {
                if !is_json
                    && written
                        .trim()
                        .split_once('.')
                        .is_some_and(|(whole, rest)| is_group_pair(whole, rest))
                {
                    return Err(IssueKind::Ambiguous);
                }
                let fault =
                    || if numeral.is_whole() { IssueKind::Range } else { IssueKind::WrongType };
                let value = numeral.to_integer().ok_or_else(fault)?;
                let is_clean = is_json && !text.contains(['.', 'e', 'E']);
                if is_clean {
                    json.push_str(&text)
                } else {
                    json.push_str(&value.to_string())
                }
                (holds(bounds, value) && range.admits(value), is_clean)
            }
            Form::Float { single, range } => {
                let value: f64 = text.parse().map_err(|_| IssueKind::WrongType)?;
                if is_json {
                    json.push_str(&text)
                } else {
                    numeral.write_json(json)
                }
                let is_finite = if *single {
                    text.parse().is_ok_and(f32::is_finite)
                } else {
                    value.is_finite()
                };
                (is_finite && range.admits(Number::Float(value)), is_json)
            }
            Form::Decimal { range } => {
                json.push('"');
                numeral.write_json(json);
                json.push('"');
                (
                    numeral.is_within(range),
                    is_json || (item.kind() != Kind::Word && is_json_number(&written)),
                )
            }
            _ => return Err(IssueKind::WrongType),
        };
        if fits { Ok(is_clean) } else { Err(IssueKind::Range) }
    }
}

/// Settles most JSON numbers without taking their digits apart.
fn plainly_fits(form: &Form, json: &str) -> bool {
    match form {
        Form::Integer { bounds, range } => json.parse::<i64>().is_ok_and(|value| {
            let value = Number::Int(value.into());
            holds(bounds, value) && range.admits(value)
        }),
        Form::Float { range, .. } => {
            range.is_any() && json.len() < 38 && json.bytes().all(|byte| byte <= b'9')
        }
        _ => false,
    }
}

fn holds(bounds: &Integer, value: Number) -> bool {
    match value {
        Number::Int(0) if bounds.nonzero => false,
        Number::Int(value) => {
            value >= bounds.min
                && u128::try_from(value).ok().is_none_or(|value| value <= bounds.max)
        }
        Number::Huge(value) => value <= bounds.max,
        Number::Float(_) => false,
    }
}

/// Whether a separator between these may be one of thousands, as in "1.000" and "1,234".
fn is_group_pair(head: &str, group: &str) -> bool {
    let head = head.trim_start_matches(['-', '+']);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&head.len())
        && !head.starts_with('0')
        && group.len() == 3
        && is_digits(head)
        && is_digits(group)
}

/// Drops commas that can only mark thousands: "1,234.50" and "1,234,567", but not "1,234".
fn without_grouping(text: &str) -> Cow<'_, str> {
    let (whole, has_point) = text.split_once('.').map_or((text, false), |(whole, _)| (whole, true));
    let Some((head, groups)) = whole.split_once(',') else { return text.into() };
    let is_grouped = groups.split(',').all(|group| is_group_pair(head, group))
        && (has_point || groups.contains(','));
    if is_grouped {
        [&whole.replace(',', ""), &text[whole.len()..]].concat().into()
    } else {
        text.into()
    }
}
