//! Lists, sets, tuples, maps and untyped JSON.

use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use super::text::is_placeholder;
use super::{Binder, Place, Start, is_empty_object};
use crate::parse::plan::{Form, Id};
use crate::parse::syntax::{Item, Kind};
use crate::parse::{IssueKind, RepairKind};
use crate::rules::{Length, Numeral};

/// Where each key's value is in the clean JSON; empty if it had an issue.
pub(super) type Keys = HashMap<String, Range<usize>>;

impl Binder<'_> {
    pub(super) fn list(
        &mut self,
        id: Id,
        (each, length, unique): (Id, Length, bool),
        item: Item<'_>,
        place: &Place<'_>,
    ) {
        let is_single = item.kind() != Kind::Array;
        if is_single {
            if let Err(kind) = self.may_be_single(each, item) {
                return self.mismatch(kind, id, item, place);
            }
            self.log.repair(RepairKind::SingleItem, item, place);
        }
        let (mut count, mut seen) = (0, BTreeSet::new());
        let skimming = self.log.skimming;
        self.log.skimming &= !unique;
        self.log.open(Start::List);
        self.enclose(['[', ']'], |binder| {
            let parts = is_single
                .then_some(item)
                .into_iter()
                .chain(item.items().take_while(|_| !is_single));
            for (index, part) in parts.enumerate() {
                let (before, place) = (binder.log.checkpoint(), place.index(index));
                binder.log.separate();
                let start = binder.log.json.len();
                binder.bind(each, part, &place);
                if unique
                    && binder.log.cost.faults == before.cost.faults
                    && !seen.insert(binder.log.json[start..].to_owned())
                {
                    binder.log.rewind(before);
                    binder.log.repair(RepairKind::Duplicate, part, &place);
                } else {
                    count += 1;
                }
            }
        });
        self.log.close();
        self.log.skimming = skimming;
        self.count(id, length, count, item, place);
    }

    /// Whether a value that is no list can only mean a list of that one item.
    fn may_be_single(&self, each: Id, item: Item<'_>) -> Result<(), IssueKind> {
        if let Some(text) = item.name() {
            let may_be_several = text.contains([',', ';', '，', '；', '、', '\n']);
            let may_be_none = text.trim().is_empty() || is_placeholder(text.trim());
            if may_be_several || may_be_none {
                return Err(IssueKind::Ambiguous);
            }
        }
        let fits = match item.kind() {
            Kind::Null => false,
            Kind::Object => self.plan.takes_object(each) && !is_empty_object(item),
            _ => !self.plan.takes_array(each) || self.plan.takes_text(each),
        };
        if fits { Ok(()) } else { Err(IssueKind::WrongType) }
    }

    fn count(&mut self, id: Id, length: Length, count: usize, item: Item<'_>, place: &Place<'_>) {
        if !length.admits(count) {
            self.mismatch(IssueKind::Length, id, item, place);
            self.log.amend(|issue| issue.found = count.to_string());
        }
    }

    pub(super) fn tuple(&mut self, id: Id, forms: &[Id], item: Item<'_>, place: &Place<'_>) {
        let parts: Option<Vec<Item<'_>>> = match item.kind() {
            Kind::Array => Some(item.items().take(forms.len() + 1).collect()),
            Kind::Object if item.members().count() == forms.len() => {
                self.rewritten(RepairKind::Converted, item, place);
                (0..forms.len()).map(|index| item.get(&index.to_string())).collect()
            }
            _ => None,
        };
        let Some(parts) = parts.filter(|parts| parts.len() == forms.len()) else {
            let kind =
                if item.kind() == Kind::Array { IssueKind::Length } else { IssueKind::WrongType };
            return self.mismatch(kind, id, item, place);
        };
        self.enclose(['[', ']'], |binder| {
            for (index, (&form, part)) in forms.iter().zip(parts).enumerate() {
                binder.log.separate();
                binder.log.enter(index);
                binder.bind(form, part, &place.index(index));
            }
        });
    }

    pub(super) fn map(
        &mut self,
        id: Id,
        (key, value, length): (Id, Id, Length),
        item: Item<'_>,
        place: &Place<'_>,
    ) {
        if item.kind() == Kind::Array && item.items().all(|entry| as_entry(entry).is_some()) {
            self.rewritten(RepairKind::Converted, item, place);
        } else if item.kind() != Kind::Object {
            return self.mismatch(IssueKind::WrongType, id, item, place);
        }
        let listed = item.items().take_while(|_| item.kind() == Kind::Array).filter_map(as_entry);
        let (mut keys, mut bad_keys) = (Keys::new(), 0);
        self.log.open(Start::Map);
        self.enclose(['{', '}'], |binder| {
            for (name, part) in
                item.members().map(|member| (member.key, member.value)).chain(listed)
            {
                let written = name.text().unwrap_or(name.raw().into());
                let place = place.key(&written);
                match binder.map_key(key, name, &place) {
                    Some(name) => binder.entry(&mut keys, name, part, &place, |binder| {
                        binder.bind(value, part, &place)
                    }),
                    None => bad_keys += 1,
                }
            }
        });
        self.log.close();
        self.count(id, length, keys.len() + bad_keys, item, place);
    }

    /// A key in its one spelling.
    fn map_key(&mut self, id: Id, key: Item<'_>, place: &Place<'_>) -> Option<String> {
        let is_free = self.plan.layers(id).all(|form| matches!(form, Form::Text { rules, syntax: None } if rules.length == Length::ANY));
        if is_free && !key.kind().is_container() {
            return key.text().map_err(|bad| self.bad_escape(bad, key, place)).ok().map(Into::into);
        }
        let before = self.log.checkpoint();
        self.bind(id, key, place);
        if self.log.cost.faults > before.cost.faults {
            self.log.amend(|issue| issue.patchable = false);
            return None;
        }
        let json = &self.log.json[before.json..];
        let name: String = serde_json::from_str(json)
            .unwrap_or_else(|_| if json == "-0" { "0" } else { json }.to_owned());
        // JSON has no other way to write a number as a key, so that is no repair.
        let is_repaired =
            self.log.cost != before.cost && !key.text().is_ok_and(|text| text == name);
        self.log.rewind(before);
        if is_repaired {
            self.log.repair(RepairKind::Respelled, key, place);
        }
        Some(name)
    }

    /// Writes one member of an object whose keys are free; `value` writes its value.
    pub(super) fn entry(
        &mut self,
        keys: &mut Keys,
        name: String,
        item: Item<'_>,
        place: &Place<'_>,
        value: impl FnOnce(&mut Self),
    ) {
        match keys.entry(name) {
            Entry::Occupied(first) => self.repeated(first.get().clone(), item, place, value),
            Entry::Vacant(slot) => {
                self.log.key(slot.key());
                self.log.enter_key(slot.key());
                slot.insert(self.written_by(value));
            }
        }
    }

    /// The clean JSON that `write` adds, or an empty range if that had an issue.
    pub(super) fn written_by(&mut self, write: impl FnOnce(&mut Self)) -> Range<usize> {
        let (start, faults) = (self.log.json.len(), self.log.cost.faults);
        write(self);
        start..if self.log.cost.faults == faults { self.log.json.len() } else { start }
    }

    pub(super) fn untyped(&mut self, item: Item<'_>, place: &Place<'_>) {
        self.log.own_marks(item, place);
        let keep_ops = std::mem::take(&mut self.log.keep_ops);
        let was_untyped = std::mem::replace(&mut self.is_untyped, true);
        match item.kind() {
            Kind::Array => self.enclose(['[', ']'], |binder| {
                for (index, part) in item.items().enumerate() {
                    binder.log.separate();
                    binder.untyped(part, &place.index(index));
                }
            }),
            Kind::Object => self.enclose(['{', '}'], |binder| {
                let mut keys = Keys::new();
                for member in item.members() {
                    let (place, part) = (place.key(&member.name), member.value);
                    match member.key.text() {
                        Ok(name) => binder.entry(&mut keys, name.into(), part, &place, |binder| {
                            binder.untyped(part, &place)
                        }),
                        Err(bad) => binder.bad_escape(bad, member.key, &place),
                    }
                }
            }),
            Kind::True => self.log.json.push_str("true"),
            Kind::False => self.log.json.push_str("false"),
            Kind::Null => self.log.json.push_str("null"),
            kind @ (Kind::Number | Kind::Word) => {
                match Numeral::new(item.raw()).filter(|numeral| !numeral.has_leading_zero()) {
                    Some(_) if !item.raw().parse().is_ok_and(f64::is_finite) => {
                        self.log.issue(IssueKind::Range, item, place, || {
                            "a number that a float can hold".to_owned()
                        });
                    }
                    Some(_) if kind == Kind::Number => self.log.json.push_str(item.raw()),
                    Some(numeral) => numeral.write_json(&mut self.log.json),
                    None => {
                        self.log.issue(IssueKind::Syntax, item, place, || "a JSON value".to_owned())
                    }
                }
            }
            _ => match item.text() {
                Ok(text) => self.log.string(&text),
                Err(bad) => self.bad_escape(bad, item, place),
            },
        }
        (self.log.keep_ops, self.is_untyped) = (keep_ops, was_untyped);
    }
}

/// The key and value of `{"key": …, "value": …}`, which is how a dialect without maps writes one.
fn as_entry(item: Item<'_>) -> Option<(Item<'_>, Item<'_>)> {
    item.get("key").zip(item.get("value")).filter(|_| item.members().count() == 2)
}
