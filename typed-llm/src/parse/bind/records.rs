//! Objects with named fields.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::collections::Keys;
use super::{Binder, Place};
use crate::parse::names::Match;
use crate::parse::plan::{Field, Form, Id, Record, Unknown};
use crate::parse::syntax::{Item, Kind, Member};
use crate::parse::{IssueKind, RepairKind};

/// Whose a key is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Field(usize, bool),
    Flattened(usize),
    Ambiguous,
    Nobody,
}

impl Binder<'_> {
    pub(super) fn record(&mut self, id: Id, record: &Record, item: Item<'_>, place: &Place<'_>) {
        if item.kind() != Kind::Object {
            return self.mismatch(IssueKind::WrongType, id, item, place);
        }
        let plan = self.plan;
        let flattened = || record.fields.iter().enumerate().filter(|(_, field)| field.flatten);
        // Where any key is welcome, `Name` beside `name` is a key of its own.
        let is_open = matches!(record.unknown, Unknown::Keep(_))
            || flattened().any(|(_, field)| plan.takes_key(field.form, "\0"));
        let given = OnceCell::<HashSet<_>>::new();
        let is_given = |index: usize| {
            let names = || item.members().map(|member| member.name).collect();
            is_open && given.get_or_init(names).contains(record.fields[index].name.as_str())
        };
        let owner = |name: &str| match record.names.find(name) {
            Match::Exact(index) => Owner::Field(index, true),
            Match::Respelled(index) if !is_given(index) => Owner::Field(index, false),
            Match::Ambiguous if !is_open => Owner::Ambiguous,
            _ => (flattened().find(|(_, field)| plan.names_key(field.form, name)))
                .or_else(|| flattened().find(|(_, field)| plan.takes_key(field.form, name)))
                .map_or(Owner::Nobody, |(index, _)| Owner::Flattened(index)),
        };

        let (base, faults) = (self.written.len(), self.log.cost.faults);
        self.written.resize(base + record.fields.len(), None);
        let (mut known, mut unknown) = (0, 0);
        self.enclose(['{', '}'], |binder| {
            let mut kept = None;
            for member in item.members() {
                match (owner(&member.name), record.unknown) {
                    (Owner::Field(index, is_exact), _) => {
                        let field = &record.fields[index];
                        let place = place.key(&field.name);
                        if !is_exact {
                            binder.log.repair(RepairKind::Respelled, member.key, &place);
                        }
                        binder.field(
                            (field, record.names.key(index)),
                            index,
                            base,
                            member.value,
                            &place,
                        );
                    }
                    (Owner::Flattened(_), _) => {}
                    (Owner::Ambiguous, _) => {
                        binder.bad_key(IssueKind::Ambiguous, record, &member, place)
                    }
                    (Owner::Nobody, Unknown::Keep(form)) => {
                        let (place, value) = (place.key(&member.name), member.value);
                        binder.entry(
                            kept.get_or_insert_with(Keys::new),
                            member.name.to_string(),
                            value,
                            &place,
                            |binder| binder.bind(form, value, &place),
                        );
                        unknown += 1;
                        continue;
                    }
                    (Owner::Nobody, _) => {
                        unknown += 1;
                        continue;
                    }
                }
                known += 1;
            }
            for (index, field) in flattened() {
                let keep = |name: &str| item.keeps(name) && owner(name) == Owner::Flattened(index);
                binder.flattened(field, index, Item { keep: Some(&keep), ..item }, place);
            }
        });

        let mut lacks_optional = false;
        for (index, field) in record.fields.iter().enumerate() {
            match self.written[base + index] {
                None if plan.is_required(field) => {
                    self.mismatch(IssueKind::Missing, field.form, item, &place.key(&field.name))
                }
                None => lacks_optional |= !field.flatten,
                Some(_) => {}
            }
        }
        self.written.truncate(base);
        if unknown == 0 {
            return;
        }
        for member in item.members().filter(|member| owner(&member.name) == Owner::Nobody) {
            self.unknown(record, &member, lacks_optional, place);
        }
        if known == 0
            && item.keep.is_none()
            && !record.fields.is_empty()
            && self.log.cost.faults == faults
        {
            self.mismatch(IssueKind::WrongType, id, item, place);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(
        &mut self,
        (field, key): (&Field, &str),
        index: usize,
        base: usize,
        item: Item<'_>,
        place: &Place<'_>,
    ) {
        let takes_null =
            || self.plan.layers(field.form).any(|form| matches!(form, Form::Optional(_)));
        let wants_default =
            item.kind() == Kind::Null && field.has_default && !self.plan.is_optional(field.form);
        let is_clean = wants_default
            && (takes_null() || matches!(self.plan.core(field.form), Form::Any | Form::Null));
        let value = |binder: &mut Self| {
            if !wants_default {
                binder.log.enter(index);
                return binder.bind(field.form, item, place);
            }
            if !is_clean {
                binder.rewritten(RepairKind::NullForDefault, item, place);
            }
            binder.log.json.push_str("null");
        };
        if let Some(first) = self.written[base + index].clone() {
            return self.repeated(first, item, place, value);
        }
        // Only the strict reader knows a default; a run-time schema's field is just left out.
        let before = self.log.json.len();
        self.log.separate();
        self.log.json.push_str(key);
        self.written[base + index] = Some(self.written_by(value));
        if wants_default && !is_clean && self.parser.plan.is_some() {
            self.log.json.truncate(before);
            self.written[base + index] = None;
        }
    }

    fn flattened(&mut self, field: &Field, index: usize, item: Item<'_>, place: &Place<'_>) {
        if self.plan.is_optional(field.form) && item.members().next().is_none() {
            return;
        }
        let start = self.log.json.len();
        self.log.enter(index);
        self.bind(field.form, item, place);
        self.log.merge_from(start);
    }

    fn unknown(
        &mut self,
        record: &Record,
        member: &Member<'_>,
        lacks_optional: bool,
        place: &Place<'_>,
    ) {
        match record.unknown {
            Unknown::Keep(_) => {}
            Unknown::Deny => self.bad_key(IssueKind::UnknownKey, record, member, place),
            Unknown::Ignore if lacks_optional && member.value.kind() != Kind::Null => {
                self.log.repair(
                    RepairKind::UnknownKeyBesideAbsentField,
                    member.key,
                    &place.key(&member.name),
                );
            }
            Unknown::Ignore => self.ignore(member, place),
        }
    }

    pub(super) fn ignore(&mut self, member: &Member<'_>, place: &Place<'_>) {
        self.log.repair(RepairKind::UnknownKey, member.key, &place.key(&member.name));
    }

    fn bad_key(
        &mut self,
        kind: IssueKind,
        record: &Record,
        member: &Member<'_>,
        place: &Place<'_>,
    ) {
        self.log.issue(kind, member.key, &place.key(&member.name), || {
            format!("only the keys {}", record.names)
        });
        self.log.amend(|issue| issue.patchable = false);
    }
}
