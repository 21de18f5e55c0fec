//! Enums whose JSON names the variant.

use super::{Binder, Place, Start};
use crate::parse::names::{Match, Names};
use crate::parse::plan::{Form, Id, Plan, Tagging, Union};
use crate::parse::syntax::{Item, Kind, Member};
use crate::parse::{IssueKind, RepairKind};

impl Binder<'_> {
    pub(super) fn union(&mut self, id: Id, union: &Union, item: Item<'_>, place: &Place<'_>) {
        let plan = self.plan;
        if let Some(index) = self.forced.take().filter(|&index| index < union.variants.len()) {
            return self.arguments(union, index, item, place);
        }
        if self.is_encoded(item)
            && !self.plan.takes_text(id)
            && !item.name().is_some_and(|name| union.names.has(&name))
        {
            return self.decoded(id, item, place, Self::bind);
        }
        match &union.tagging {
            Tagging::Untagged => self.untagged(id, union, item, place),
            Tagging::External if item.kind() == Kind::Object => {
                self.external(id, union, item, place)
            }
            Tagging::External => match self.variant_named(union, item, place) {
                Some(index) if union.variants[index].body.is_none() => {
                    self.variant(union, index, None, place)
                }
                Some(index) => {
                    self.without_body(union, index, &union.variants[index].name, item, place)
                }
                None => {}
            },
            _ if item.kind() != Kind::Object => {
                self.mismatch(IssueKind::WrongType, id, item, place)
            }
            Tagging::Internal { tag } => {
                if let Some(index) = self.tag(union, tag, item, place) {
                    let keep =
                        |name: &str| item.keeps(name) && !is_tag(plan, union, index, tag, name);
                    self.variant(union, index, Some(Item { keep: Some(&keep), ..item }), place);
                }
            }
            Tagging::Adjacent { tag, content } => self.adjacent(union, (tag, content), item, place),
        }
    }

    /// The variant that a string names.
    fn variant_named(&mut self, union: &Union, item: Item<'_>, place: &Place<'_>) -> Option<usize> {
        self.log.own_marks(item, place);
        let is_string = item.name().is_some();
        // An unquoted `1` or `true` may be a variant's name as well.
        let name = item.text().ok().filter(|_| !item.kind().is_container() && item.raw() != "null");
        let found = name.map_or(Match::None, |name| union.names.find(&name));
        match found {
            Match::Exact(_) if is_string => {}
            Match::Exact(_) => self.log.repair(RepairKind::Converted, item, place),
            Match::Respelled(_) => self.log.repair(RepairKind::Respelled, item, place),
            _ => {
                let kind = match found {
                    Match::Ambiguous => IssueKind::Ambiguous,
                    _ if is_string => IssueKind::UnknownVariant,
                    _ => IssueKind::WrongType,
                };
                self.log.issue(kind, item, place, || format!("one of {}", union.names));
            }
        }
        found.index()
    }

    /// The variant that an object's tag names.
    fn tag(
        &mut self,
        union: &Union,
        tag: &Names,
        item: Item<'_>,
        place: &Place<'_>,
    ) -> Option<usize> {
        let (plan, place) = (self.plan, place.key(tag.name(0)));
        let member = item.members().find(|member| member.name == tag.name(0));
        let Some(first) = member.or_else(|| item.members().find(|member| tag.has(&member.name)))
        else {
            self.log.issue(IssueKind::Missing, item, &place, || format!("one of {}", union.names));
            self.log.amend(|issue| issue.patchable = false);
            return None;
        };
        if first.name != tag.name(0) {
            self.log.repair(RepairKind::Respelled, first.key, &place);
        }
        let Some(index) = self.variant_named(union, first.value, &place) else {
            // Another variant has other fields, so a new tag alone would not do.
            self.log.amend(|issue| issue.patchable = false);
            return None;
        };
        let is_again = |member: &Member<'_>| {
            member.key.index != first.key.index && is_tag(plan, union, index, tag, &member.name)
        };
        for again in item.members().filter(is_again) {
            if self.agrees(union, index, again.value, &place) {
                self.log.repair(RepairKind::Duplicate, again.value, &place);
            }
        }
        Some(index)
    }

    /// Whether a further tag names the variant at `index` too; an issue if not.
    fn agrees(&mut self, union: &Union, index: usize, tag: Item<'_>, place: &Place<'_>) -> bool {
        let agrees = tag.name().and_then(|name| union.names.find(&name).index()) == Some(index);
        if !agrees {
            self.log.issue(IssueKind::Ambiguous, tag, place, || {
                format!("{:?}, as given before", union.variants[index].name)
            });
            self.log.amend(|issue| issue.patchable = false);
        }
        agrees
    }

    fn external(&mut self, id: Id, union: &Union, item: Item<'_>, place: &Place<'_>) {
        let mut named = item.members().filter(|member| union.names.has(&member.name));
        let (Some(member), None) = (named.next(), named.next()) else {
            return self.mismatch(IssueKind::WrongType, id, item, place);
        };
        let Some(index) = self.variant_named(union, member.key, place) else { return };
        item.members()
            .filter(|other| other.key.index != member.key.index)
            .for_each(|other| self.ignore(&other, place));
        if union.variants[index].body.is_none() {
            self.log.repair(RepairKind::Converted, item, place);
        }
        self.variant(union, index, Some(member.value), &place.key(&union.variants[index].name));
    }

    fn adjacent(
        &mut self,
        union: &Union,
        (tag, content): (&Names, &Names),
        item: Item<'_>,
        place: &Place<'_>,
    ) {
        let Some(index) = self.tag(union, tag, item, place) else { return };
        let (plan, inner) = (self.plan, place.key(content.name(0)));
        let mut body = None;
        for member in item.members().filter(|member| !is_tag(plan, union, index, tag, &member.name))
        {
            match (content.find(&member.name), body) {
                (Match::None, _) => self.ignore(&member, place),
                (found, None) => {
                    if found != Match::Exact(0) {
                        self.log.repair(RepairKind::Respelled, member.key, &inner);
                    }
                    body = Some(member.value);
                }
                (_, Some(first)) if first.same(member.value, false) => {
                    self.log.repair(RepairKind::Duplicate, member.value, &inner)
                }
                _ => self.log.issue(IssueKind::Ambiguous, member.value, &inner, || {
                    "one value for this key".to_owned()
                }),
            }
        }
        match (body, union.variants[index].body) {
            (None, Some(_)) => self.without_body(union, index, content.name(0), item, place),
            (Some(body), None) => {
                self.rewritten(RepairKind::Converted, body, &inner);
                self.variant(union, index, Some(body), &inner);
            }
            _ => self.variant(union, index, body, &inner),
        }
    }

    fn without_body(
        &mut self,
        union: &Union,
        index: usize,
        key: &str,
        item: Item<'_>,
        place: &Place<'_>,
    ) {
        if let Some(body) = union.variants[index].body {
            self.mismatch(IssueKind::Missing, body, item, &place.key(key));
            self.log.amend(|issue| issue.patchable &= item.kind() == Kind::Object);
        }
    }

    /// The arguments of a variant's own tool, which have no tag, or one that agrees.
    fn arguments(&mut self, union: &Union, index: usize, item: Item<'_>, place: &Place<'_>) {
        let Tagging::Internal { tag } = &union.tagging else {
            return self.variant(union, index, Some(item), place);
        };
        let plan = self.plan;
        for member in item.members().filter(|member| is_tag(plan, union, index, tag, &member.name))
        {
            self.agrees(union, index, member.value, &place.key(tag.name(0)));
        }
        let keep = |name: &str| !is_tag(plan, union, index, tag, name);
        let has_tag = item.members().any(|member| !keep(&member.name));
        self.variant(union, index, Some(Item { keep: has_tag.then_some(&keep), ..item }), place);
    }

    /// Writes the variant at `index` with its tag.
    pub(super) fn variant(
        &mut self,
        union: &Union,
        index: usize,
        item: Option<Item<'_>>,
        place: &Place<'_>,
    ) {
        let name = &union.variants[index].name;
        let body = union.variants[index].body.zip(item);
        if let (None, Some(item)) = (body, item) {
            self.no_body(item, place);
        }
        self.log.open(Start::Variant(index));
        match (&union.tagging, body) {
            (Tagging::Untagged, None) => self.log.json.push_str("null"),
            (Tagging::Untagged, Some((id, item))) => self.body(id, item, place),
            (Tagging::External, None) => self.log.string(name),
            (tagging, _) => {
                self.log.json.push('{');
                if let Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } = tagging {
                    self.log.json.push_str(tag.key(0));
                    self.log.string(name);
                }
                if let Some((id, item)) = body {
                    match tagging {
                        Tagging::Adjacent { content, .. } => self.log.key(content.name(0)),
                        Tagging::External => self.log.key(name),
                        _ => {}
                    }
                    let start = self.log.json.len();
                    self.body(id, item, place);
                    if matches!(tagging, Tagging::Internal { .. }) {
                        self.log.merge_from(start);
                    }
                }
                self.log.json.push('}');
            }
        }
        self.log.close();
    }

    /// What stands where a unit variant has nothing.
    fn no_body(&mut self, item: Item<'_>, place: &Place<'_>) {
        match item.kind() {
            Kind::Null => {}
            Kind::Object => item.members().for_each(|member| self.ignore(&member, place)),
            _ => self.log.issue(IssueKind::WrongType, item, place, || "null".to_owned()),
        }
    }
}

/// Whether `key` is the tag, and not a field of the variant that is spelt much like it.
fn is_tag(plan: &Plan, union: &Union, index: usize, tag: &Names, key: &str) -> bool {
    let is_field = |body| matches!(plan.core(body), Form::Record(record) if matches!(record.names.find(key), Match::Exact(_)));
    key == tag.name(0) || (tag.has(key) && !union.variants[index].body.is_some_and(is_field))
}
