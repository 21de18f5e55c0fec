//! The lenient reader: it walks a tape and a [`Plan`] together, notes every issue and repair, and
//! writes the answer as clean JSON for the strict reader to build.

mod collections;
mod log;
mod numbers;
mod place;
mod records;
mod text;
mod unions;
mod untagged;
mod wrappers;

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) use log::{Log, Op, Start};
pub(super) use place::Place;
pub(super) use wrappers::{Likeness, WRAPPER_KEY, is_arguments_key};

use super::plan::{Form, Id, Plan};
use super::syntax::{Doc, Item, Kind, Lexer, Stop};
use super::{IssueKind, Parser, RepairKind};
use crate::rules::{Invalid, Segment};
use crate::shape::Check;

/// How many forms may lie in one another for each level of JSON.
const FORMS_A_LEVEL: usize = 6;
const MAX_NESTING: usize = 2048;

pub(super) struct Binder<'p> {
    plan: &'p Plan,
    parser: &'p Parser,
    pub log: Log,
    nesting: usize,
    /// How many containers enclose the value, counting those around JSON inside a string.
    depth: usize,
    /// The variant that the first union must take, since a tool's name gave it.
    forced: Option<usize>,
    /// For each open record's fields, where in the clean JSON each was written.
    written: Vec<Option<Range<usize>>>,
    verdicts: BTreeMap<(u64, usize, Id), untagged::Verdict>,
    source_at: usize,
    /// Whether the answer lay inside a wrapper that was not asked for.
    unwrapped_any: bool,
    /// Whether the value lies in untyped JSON, where a repeated member is still clean.
    is_untyped: bool,
}

impl<'p> Binder<'p> {
    pub fn new(plan: &'p Plan, parser: &'p Parser, log: Log) -> Self {
        Self {
            plan,
            parser,
            log,
            nesting: 0,
            depth: 0,
            forced: parser.framing.variant,
            written: Vec::with_capacity(16),
            verdicts: BTreeMap::new(),
            source_at: 0,
            unwrapped_any: false,
            is_untyped: false,
        }
    }

    /// Binds a part of the answer, for a stream.
    pub fn part(&mut self, id: Id, item: Item<'_>, place: &Place<'_>) {
        self.forced = None;
        self.bind(id, item, place);
    }

    /// Writes `item` as the form `id`, or notes why it is none.
    fn bind(&mut self, id: Id, item: Item<'_>, place: &Place<'_>) {
        self.log.own_marks(item, place);
        if self.nesting > (FORMS_A_LEVEL * self.parser.max_depth + 32).min(MAX_NESTING) {
            return self.log.issue(IssueKind::Limit, item, place, || {
                "a value that is nested less deeply".to_owned()
            });
        }
        self.nesting += 1;
        let start = self.log.json.len();
        match &self.plan[id] {
            Form::Optional(_) if item.kind() == Kind::Null && self.forced.is_none() => {
                self.literal("null")
            }
            Form::Optional(inner) => self.bind(*inner, item, place),
            Form::Checked(inner, check) => self.checked(*inner, *check, item, place),
            Form::Any => {
                self.untyped(item, place);
                self.log.leaf(start);
            }
            Form::Bool => self.boolean(id, item, place),
            Form::Integer { .. } | Form::Float { .. } | Form::Decimal { .. } => {
                self.number(id, item, place)
            }
            Form::Text { rules, .. } => self.text(id, rules, item, place),
            Form::Union(union) => self.union(id, union, item, place),
            Form::List { .. } | Form::Map { .. } if self.is_encoded(item) => {
                self.decoded(id, item, place, Self::bind)
            }
            &Form::List { item: each, length, unique } => {
                self.list(id, (each, length, unique), item, place)
            }
            &Form::Map { key, value, length } => self.map(id, (key, value, length), item, place),
            Form::Null | Form::Newtype(_) | Form::Tuple(_) | Form::Record(_) => {
                self.log.open(Start::Variant(0));
                self.body(id, item, place);
                self.log.close();
            }
        }
        self.nesting -= 1;
    }

    /// Writes the fields of a struct or variant whose partial value is already open.
    fn body(&mut self, id: Id, item: Item<'_>, place: &Place<'_>) {
        match &self.plan[id] {
            Form::Null if item.kind() == Kind::Null || is_empty_object(item) => {
                if item.kind() != Kind::Null && item.keep.is_none() {
                    self.rewritten(RepairKind::Converted, item, place);
                }
                self.log.json.push_str("null");
            }
            Form::Null => self.mismatch(IssueKind::WrongType, id, item, place),
            Form::Newtype(inner) => {
                self.log.enter(0);
                self.bind(*inner, item, place);
            }
            Form::Tuple(_) | Form::Record(_) if self.is_encoded(item) => {
                self.decoded(id, item, place, Self::body)
            }
            Form::Tuple(items) => self.tuple(id, items, item, place),
            Form::Record(record) => self.record(id, record, item, place),
            _ => self.bind(id, item, place),
        }
    }

    fn literal(&mut self, json: &str) {
        let start = self.log.json.len();
        self.log.json.push_str(json);
        self.log.leaf(start);
    }

    fn boolean(&mut self, id: Id, item: Item<'_>, place: &Place<'_>) {
        let is =
            |word: &str| item.name().is_some_and(|text| text.trim().eq_ignore_ascii_case(word));
        match item.kind() {
            Kind::True => self.literal("true"),
            Kind::False => self.literal("false"),
            _ => match ["true", "false"].into_iter().find(|word| is(word)) {
                Some(word) => {
                    self.log.repair(RepairKind::Converted, item, place);
                    self.literal(word);
                }
                None => self.mismatch(IssueKind::WrongType, id, item, place),
            },
        }
    }

    fn checked(&mut self, inner: Id, check: Check, item: Item<'_>, place: &Place<'_>) {
        let (start, faults) = (self.log.json.len(), self.log.cost.faults);
        // A check reads the clean JSON, so no trial below it may skip writing that.
        let skimming = std::mem::take(&mut self.log.skimming);
        self.bind(inner, item, place);
        self.log.skimming = skimming;
        if self.log.cost.faults == faults
            && let Err(invalid) = check(&self.log.json[start..], &self.parser.context)
        {
            self.rejected(invalid, item, place);
        }
    }

    fn rejected(&mut self, invalid: Invalid, item: Item<'_>, place: &Place<'_>) {
        for (path, message) in invalid.complaints {
            let blamed = path.segments().iter().try_fold(item, |item, segment| match segment {
                Segment::Key(key) => item.get(key),
                Segment::Index(index) => {
                    item.items().nth(*index).filter(|_| item.kind() == Kind::Array)
                }
            });
            let place = place.below(path.segments());
            self.log.issue(IssueKind::Rejected, blamed.unwrap_or(item), &place, || message);
            if blamed.is_none() {
                self.log.amend(|issue| (issue.patchable, issue.found) = (false, String::new()));
            }
        }
    }

    fn mismatch(&mut self, kind: IssueKind, id: Id, item: Item<'_>, place: &Place<'_>) {
        self.log.issue(kind, item, place, || self.plan.describe(id));
    }

    /// Notes a repair, unless a provider's dialect asked for this form.
    fn rewritten(&mut self, kind: RepairKind, item: Item<'_>, place: &Place<'_>) {
        if !self.parser.framing.rewritten {
            self.log.repair(kind, item, place);
        }
    }

    /// Whether `item` is a string that holds JSON, or its start.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_encoded(&self, item: Item<'_>) -> bool {
        item.kind().is_string() && holds_json(item)
    }

    /// Has `then` bind the JSON that the string `item` holds.
    fn decoded(
        &mut self,
        id: Id,
        item: Item<'_>,
        place: &Place<'_>,
        then: fn(&mut Self, Id, Item<'_>, &Place<'_>),
    ) {
        let text = item.text().unwrap_or_default();
        match Lexer::whole(&text, self.parser.max_depth.saturating_sub(self.depth), false) {
            Ok(tape) => {
                self.log.repair(RepairKind::Encoded, item, place);
                let serial = (item.doc.id.rotate_left(28) ^ item.index as u64).wrapping_add(1);
                let doc = Doc { text: &text, tape: &tape, outer: Some(item.span()), id: serial };
                then(self, id, doc.item(0), place);
            }
            Err(Stop::TooDeep) => self.mismatch(IssueKind::Limit, id, item, place),
            Err(_) => self.mismatch(IssueKind::WrongType, id, item, place),
        }
    }

    /// Writes a container whose parts `parts` writes.
    fn enclose(&mut self, brackets: [char; 2], parts: impl FnOnce(&mut Self)) {
        self.log.json.push(brackets[0]);
        self.depth += 1;
        parts(self);
        self.depth -= 1;
        self.log.json.push(brackets[1]);
    }

    /// Settles a key that came twice: `first` is its earlier value in the clean JSON, and `again`
    /// writes the later one.
    fn repeated(
        &mut self,
        first: Range<usize>,
        item: Item<'_>,
        place: &Place<'_>,
        again: impl FnOnce(&mut Self),
    ) {
        let before = self.log.checkpoint();
        let skimming = std::mem::take(&mut self.log.skimming);
        again(self);
        self.log.skimming = skimming;
        let json = &self.log.json;
        let (earlier, later) = (&json[first.clone()], &json[before.json..]);
        // Untyped, `1` and `1.0` are different values.
        let untyped = |json: &str| json.parse::<serde_json::Value>().ok();
        let is_same = self.log.cost.faults == before.cost.faults
            && same_json(earlier, later, false)
            && (!self.is_untyped || untyped(earlier) == untyped(later));
        self.log.rewind(before);
        if is_same && !self.is_untyped {
            self.log.repair(RepairKind::Duplicate, item, place);
        } else if !is_same && !first.is_empty() {
            self.log.issue(IssueKind::Ambiguous, item, place, || {
                "one value for this key, which came before".to_owned()
            });
            self.log.amend(|issue| issue.patchable = false);
        }
    }
}

fn holds_json(string: Item<'_>) -> bool {
    string.text().is_ok_and(|text| {
        let text = text.trim_start();
        text.strip_prefix('"').unwrap_or(text).starts_with(['{', '['])
    })
}

fn is_empty_object(item: Item<'_>) -> bool {
    item.kind() == Kind::Object && item.members().next().is_none()
}

/// Whether two pieces of clean JSON hold the same value.
pub(super) fn same_json(a: &str, b: &str, skip_nulls: bool) -> bool {
    // Far apart in size, they differ or are hostile; lexing the larger each time would be quadratic.
    if a == b || a.len().max(b.len()) > 16 * a.len().min(b.len()) + 4096 {
        return a == b;
    }
    // A lone number or literal needs something after it to end it.
    let (a, b) = (format!("[{a}]"), format!("[{b}]"));
    match (Lexer::whole(&a, MAX_NESTING, false), Lexer::whole(&b, MAX_NESTING, false)) {
        (Ok(ours), Ok(theirs)) => {
            Doc::new(&a, &ours).item(0).same(Doc::new(&b, &theirs).item(0), skip_nulls)
        }
        _ => false,
    }
}
