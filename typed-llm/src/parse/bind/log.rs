//! What the lenient reader writes, all of which it can take back to try another reading.

use std::ops::Range;

use super::Place;
use crate::output::write_string;
use crate::parse::issue::excerpt;
use crate::parse::syntax::{Item, Tape};
use crate::parse::{Issue, IssueKind, ParseError, Quote, Repair, RepairKind};
use crate::rules::{Path, Segment};

/// Past this many bytes of issues, more are only counted.
const ISSUE_BYTES: usize = 8 << 20;

/// One step in filling a partial value. Ranges are of the clean JSON.
pub enum Op {
    /// The next value goes to the field at this index.
    Enter(usize),
    /// The next value goes under this key of a map.
    Key(String),
    Leaf(Range<usize>),
    Open(Start),
    Close,
}

#[derive(Clone, Copy, Debug)]
pub enum Start {
    List,
    Map,
    Variant(usize),
}

/// How far a reading strays from the text; the fields are in order of weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub faults: usize,
    pub dropped: usize,
    pub converted: usize,
}

#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub json: usize,
    pub cost: Cost,
    lengths: [usize; 5],
    issue_bytes: usize,
}

#[derive(Default)]
pub struct Log {
    /// The answer as clean JSON; meaningless once there is a fault.
    pub json: String,
    pub cost: Cost,
    pub issues: Vec<Issue>,
    pub repairs: Vec<Repair>,
    pub quotes: Vec<Quote>,
    pub unchecked: Vec<Path>,
    pub ops: Vec<Op>,
    /// Whether to list repairs and quotes, or only to count them.
    pub detailed: bool,
    pub keep_ops: bool,
    /// In a trial, only the cost counts.
    pub trying: bool,
    /// In a trial with no check above it, the JSON does not count either.
    pub skimming: bool,
    /// The path of each of the tape's marks.
    mark_paths: Vec<Path>,
    issue_bytes: usize,
    last_issue_kept: bool,
}

impl Log {
    pub fn new(detailed: bool, keep_ops: bool) -> Self {
        Self { detailed, keep_ops, ..Self::default() }
    }

    /// Empties the log and has it keep its steps, without freeing its buffers.
    pub fn reuse_for_ops(&mut self) {
        self.rewind(Self::default().checkpoint());
        self.keep_ops = true;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn checkpoint(&self) -> Checkpoint {
        let lengths = [
            self.issues.len(),
            self.repairs.len(),
            self.quotes.len(),
            self.unchecked.len(),
            self.ops.len(),
        ];
        Checkpoint {
            json: self.json.len(),
            cost: self.cost,
            lengths,
            issue_bytes: self.issue_bytes,
        }
    }

    pub fn rewind(&mut self, to: Checkpoint) {
        let [issues, repairs, quotes, unchecked, ops] = to.lengths;
        self.json.truncate(to.json);
        self.issues.truncate(issues);
        self.repairs.truncate(repairs);
        self.quotes.truncate(quotes);
        self.unchecked.truncate(unchecked);
        self.ops.truncate(ops);
        (self.cost, self.issue_bytes) = (to.cost, to.issue_bytes);
    }

    pub fn is_listing(&self) -> bool {
        self.detailed && !self.trying
    }

    pub fn issue(
        &mut self,
        kind: IssueKind,
        item: Item<'_>,
        place: &Place<'_>,
        expected: impl FnOnce() -> String,
    ) {
        self.add(|| Issue {
            path: place.path(),
            kind,
            expected: expected(),
            found: if kind == IssueKind::Missing {
                "nothing".to_owned()
            } else {
                excerpt(item.raw())
            },
            span: item.span(),
            patchable: item.doc.outer.is_none()
                && (item.keep.is_none() || kind == IssueKind::Missing),
        });
    }

    pub fn add(&mut self, issue: impl FnOnce() -> Issue) {
        self.cost.faults += 1;
        self.last_issue_kept = !self.trying && self.issue_bytes < ISSUE_BYTES;
        if self.last_issue_kept {
            let issue = issue();
            let size = |segment: &Segment| {
                size_of::<Segment>() + if let Segment::Key(key) = segment { key.len() } else { 0 }
            };
            let path: usize = issue.path.segments().iter().map(size).sum();
            self.issue_bytes +=
                size_of::<Issue>() + path + issue.expected.len() + issue.found.len();
            self.issues.push(issue);
        }
    }

    /// Changes the issue that was just noted.
    pub fn amend(&mut self, change: impl FnOnce(&mut Issue)) {
        if let Some(issue) = self.issues.last_mut().filter(|_| self.last_issue_kept) {
            change(issue);
        }
    }

    pub fn repair(&mut self, kind: RepairKind, item: Item<'_>, place: &Place<'_>) {
        match kind {
            RepairKind::UnknownKey | RepairKind::UnknownKeyBesideAbsentField => {
                self.cost.dropped += 1
            }
            _ => self.cost.converted += 1,
        }
        if self.is_listing() {
            self.repairs.push(Repair { kind, path: place.path(), span: item.span() });
        }
    }

    /// Gives this value's path to the marks that the lexer left on it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn own_marks(&mut self, item: Item<'_>, place: &Place<'_>) {
        if self.is_listing() && !item.doc.tape.marks.is_empty() {
            self.place_marks(item, place);
        }
    }

    fn place_marks(&mut self, item: Item<'_>, place: &Place<'_>) {
        let marks = &item.doc.tape.marks;
        self.mark_paths.resize(marks.len(), Path::default());
        let first = marks.partition_point(|mark| mark.owner < item.index);
        for position in
            (first..marks.len()).take_while(|&position| marks[position].owner == item.index)
        {
            self.mark_paths[position] = place.path();
        }
    }

    /// Lists the lexer's marks among the repairs.
    pub fn adopt_marks(&mut self, tape: &Tape) {
        let paths = std::mem::take(&mut self.mark_paths)
            .into_iter()
            .chain(std::iter::repeat(Path::default()));
        let marks = tape.marks.iter().zip(paths);
        self.repairs.extend(marks.map(|(mark, path)| Repair {
            kind: mark.kind,
            path,
            span: mark.span.clone(),
        }));
    }

    pub fn into_error(self) -> ParseError {
        let omitted = self.cost.faults - self.issues.len();
        ParseError::new(self.issues, omitted)
    }

    fn op(&mut self, op: impl FnOnce() -> Op) {
        if self.keep_ops && !self.trying {
            self.ops.push(op());
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&mut self, field: usize) {
        self.op(|| Op::Enter(field));
    }

    pub fn enter_key(&mut self, key: &str) {
        self.op(|| Op::Key(key.to_owned()));
    }

    /// The JSON from `start` on is one value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leaf(&mut self, start: usize) {
        let end = self.json.len();
        self.op(|| Op::Leaf(start..end));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&mut self, start: Start) {
        self.op(|| Op::Open(start));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close(&mut self) {
        self.op(|| Op::Close);
    }

    /// Writes a comma, unless this is a container's first part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn separate(&mut self) {
        if !matches!(self.json.as_bytes().last(), Some(b'{' | b'[')) {
            self.json.push(',');
        }
    }

    pub fn key(&mut self, key: &str) {
        self.separate();
        self.string(key);
        self.json.push(':');
    }

    pub fn string(&mut self, text: &str) {
        write_string(text, |piece| self.json.push_str(piece));
    }

    /// Makes the members of the object written from `start` on part of the enclosing one.
    pub fn merge_from(&mut self, start: usize) {
        let members = self.json[start..].strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        if members.is_none_or(str::is_empty) {
            // A leaf that is cut off like this reads as nothing.
            return self.json.truncate(start);
        }
        self.json.pop();
        // The brace is overwritten, not removed, so that the ranges after it stay right.
        let joint = if self.json[..start].ends_with('{') { " " } else { "," };
        self.json.replace_range(start..start + 1, joint);
    }
}
