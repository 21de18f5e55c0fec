//! Chooses among untagged variants by trying each.

use std::cmp::Reverse;

use super::log::Cost;
use super::{Binder, Place};
use crate::parse::IssueKind;
use crate::parse::plan::{Form, Id, Union};
use crate::parse::syntax::{Item, Kind};

/// The outcome of the trials, which is remembered so that nested unions stay linear.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// The variant that fits, or failing that the one that was meant.
    variant: Option<usize>,
    /// Another that needs just as much repair.
    rival: Option<usize>,
    cost: Cost,
}

impl Binder<'_> {
    pub(super) fn untagged(&mut self, id: Id, union: &Union, item: Item<'_>, place: &Place<'_>) {
        let key = (item.doc.id, item.index, id);
        let verdict = match self.verdicts.get(&key) {
            Some(verdict) => *verdict,
            None => {
                // A union that contains itself with nothing around it meets this, and fails.
                let failed = Verdict {
                    variant: None,
                    rival: None,
                    cost: Cost { faults: 1, ..Cost::default() },
                };
                self.verdicts.insert(key, failed);
                self.judge(union, item, place)
            }
        };
        if self.log.skimming {
            self.log.cost.faults += verdict.cost.faults;
            self.log.cost.dropped += verdict.cost.dropped;
            self.log.cost.converted += verdict.cost.converted;
            // It stands in for the value, should the key come again.
            self.log.json.push('0');
        } else {
            match (verdict.variant, verdict.rival) {
                (Some(index), None) => self.variant(union, index, Some(item), place),
                (Some(index), Some(rival)) => {
                    self.log.issue(IssueKind::Ambiguous, item, place, || {
                        let (a, b) = (&union.variants[index].name, &union.variants[rival].name);
                        format!("a value that is plainly {a} or plainly {b}")
                    })
                }
                (None, _) => self.mismatch(IssueKind::WrongType, id, item, place),
            }
        }
        // Only a trial comes back to the same place.
        if self.log.trying && item.kind().is_container() {
            self.verdicts.insert(key, verdict);
        } else {
            self.verdicts.remove(&key);
        }
    }

    /// The first variant that needs no repair, as in serde; else the one that needs the least.
    fn judge(&mut self, union: &Union, item: Item<'_>, place: &Place<'_>) -> Verdict {
        let modes = (self.log.trying, self.log.skimming);
        (self.log.trying, self.log.skimming) = (true, true);
        let mut costs = Vec::new();
        for (index, variant) in union.variants.iter().enumerate() {
            if variant.body.is_none() && item.kind() != Kind::Null {
                continue;
            }
            let before = self.log.checkpoint();
            self.log.cost = Cost::default();
            self.variant(union, index, Some(item), place);
            let cost = self.log.cost;
            self.log.rewind(before);
            costs.push((cost, index));
            if cost == Cost::default() {
                break;
            }
        }
        (self.log.trying, self.log.skimming) = modes;

        costs.sort_unstable();
        if let Some(&(cost, index)) = costs.first().filter(|(cost, _)| cost.faults == 0) {
            let rival = costs.get(1).filter(|(other, _)| *other == cost).map(|&(_, rival)| rival);
            return Verdict {
                variant: Some(index),
                rival,
                cost: Cost { faults: usize::from(rival.is_some()), ..cost },
            };
        }
        let meant = costs.iter().filter_map(|&(cost, index)| {
            let resemblance = self.resemblance(union.variants[index].body?, item);
            (resemblance > 0).then_some((Reverse(resemblance), cost, index))
        });
        match meant.min() {
            Some((_, cost, index)) => Verdict { variant: Some(index), rival: None, cost },
            None => {
                Verdict { variant: None, rival: None, cost: Cost { faults: 1, ..Cost::default() } }
            }
        }
    }

    /// How much `item` looks like a try at the form `id`; 0 if not at all.
    fn resemblance(&self, id: Id, item: Item<'_>) -> usize {
        let plan = self.plan;
        match item.kind() {
            Kind::Object => {
                let named =
                    item.members().filter(|member| plan.names_key(id, &member.name)).count();
                2 * named + usize::from(plan.takes_key(id, "\0"))
            }
            Kind::Array => usize::from(plan.takes_array(id)),
            Kind::Number => usize::from(matches!(
                plan.core(id),
                Form::Integer { .. } | Form::Float { .. } | Form::Decimal { .. }
            )),
            kind => usize::from(kind.is_string() && plan.takes_text(id)),
        }
    }
}
