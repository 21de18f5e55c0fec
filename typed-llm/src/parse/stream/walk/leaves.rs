//! Shows the parts that have ended, and the string that has not.

use super::{MAX_ISSUES, Role, Scene, Target, Walk};
use crate::output::Seed;
use crate::parse::IssueKind;
use crate::parse::bind::{Binder, Log, Place, is_arguments_key};
use crate::parse::plan::Form;
use crate::parse::stream::fill::{fill, slot_at};
use crate::parse::syntax::{Doc, Item, Kind, Tape, decode_into};
use crate::rules::Segment;

/// A string that has not ended.
#[derive(Default)]
pub(super) struct Growing {
    /// The route to its field, once something is shown there.
    route: Option<Vec<usize>>,
    /// The route to its text, through any newtypes, if that is shown as it grows.
    text_route: Option<Vec<usize>>,
    shown_to: usize,
    /// Where it goes and under what key, if it is shown only when whole.
    awaited: Option<(Target, String)>,
}

impl Walk {
    /// Reads a part that has ended.
    pub(super) fn whole(
        &mut self,
        scene: &mut Scene<'_>,
        target: &Target,
        key: &str,
        item: Item<'_>,
    ) {
        self.arrived(target);
        if target.field.is_none() {
            self.is_rough = true;
            return;
        }
        let shown_to = self
            .growing
            .as_ref()
            .filter(|growing| growing.route.is_some())
            .map(|growing| growing.shown_to);
        if let Some(slot) =
            self.growing.as_ref().and_then(|growing| slot_at(scene.root, growing.route.as_ref()?))
        {
            slot.retract();
        }
        let is_valid = self.show(scene, target, key, item);
        let is_empty_field = item.kind() == Kind::Null && self.frames.last().is_some_and(|frame| matches!(frame.role, Role::Parts(id) if matches!(scene.plan[id], Form::Record(_))));
        let is_unchanged = match shown_to {
            Some(shown_to) => {
                is_valid && self.log.cost.converted == 0 && shown_to + 1 == item.span().end
            }
            None => !is_valid || is_empty_field,
        };
        self.revision += u64::from(!is_unchanged);
        if let (Some(Segment::Index(_)), Some(frame)) = (&target.segment, self.frames.last_mut()) {
            match is_valid {
                true if frame.is_root => self.items.push(&self.log.json),
                true => {}
                // Later items would be shown at the wrong positions.
                false => frame.role = Role::Spent,
            }
        }
        // `null` may ask for a default, and the root's first part may be the answer in a wrapper.
        let may_be_root = self
            .frames
            .last()
            .is_some_and(|frame| frame.is_root && (frame.count == 0 || is_arguments_key(key)))
            && self.log.issues.first().is_some_and(|issue| {
                issue.kind() == IssueKind::WrongType && issue.path().segments().len() == 1
            })
            && item.raw().trim_start_matches('"').starts_with(['{', '[']);
        if item.kind() == Kind::Null || may_be_root {
            self.is_rough |= !is_valid;
        } else {
            let room = MAX_ISSUES.saturating_sub(self.issues.len());
            self.issues.extend(self.log.issues.drain(..).take(room));
        }
    }

    /// Binds `item`, and puts it in its slot if it is valid.
    fn show(&mut self, scene: &mut Scene<'_>, target: &Target, key: &str, item: Item<'_>) -> bool {
        let mut log: Log = std::mem::take(&mut self.log);
        log.reuse_for_ops();
        let mut binder = Binder::new(scene.plan, scene.parser, log);
        binder.part(
            target.id,
            item,
            &Place::Root.below(&self.path).below(target.segment.as_slice()),
        );
        self.log = binder.log;
        let is_valid = self.log.cost.faults == 0;
        let slot =
            slot_at(scene.root, &self.route).and_then(|slot| slot.latest()?.slot(target.field?));
        if let Some(slot) = slot.filter(|_| is_valid) {
            fill(slot, key, &self.log);
        }
        is_valid
    }

    /// Takes note of a string that has begun.
    pub(super) fn sprout(&mut self, scene: &mut Scene<'_>, target: Option<Target>, key: &str) {
        let Some(string) = scene.lexer.open_value() else { return };
        let mut growing = Growing { shown_to: string.from, ..Growing::default() };
        if let Some(target) = target.filter(|target| !target.is_body) {
            let is_free = match scene.plan.core(target.id) {
                Form::Text { rules, syntax } => {
                    syntax.is_none() && rules.length.max != 1 && scene.parser.choices.is_empty()
                }
                form => matches!(form, Form::Any),
            };
            if is_free {
                let length = self.route.len();
                self.route.extend(target.field);
                let route = self.route.clone();
                if self
                    .enter_layers(scene, target.id, key)
                    .and_then(|(_, key)| self.put(scene, key, Seed::Text("")))
                    .is_some()
                {
                    (growing.route, growing.text_route) = (Some(route), Some(self.route.clone()));
                }
                self.route.truncate(length);
            } else if !target.is_flattened {
                growing.awaited = Some((target, key.to_owned()));
            }
        }
        self.growing = Some(growing);
        self.grow(scene);
    }

    /// Shows more of the string that the lexer is in.
    pub(super) fn grow(&mut self, scene: &mut Scene<'_>) {
        let (Some(string), Some(growing)) = (scene.lexer.open_value(), &mut self.growing) else {
            return;
        };
        let text = scene.doc.text;
        if let Some(route) = growing.text_route.as_ref().filter(|_| growing.shown_to < string.at)
            && let Some(shown) =
                slot_at(scene.root, route).and_then(|slot| slot.latest()?.text_mut())
        {
            // A bad escape is an issue when the string ends.
            let _ = decode_into(&text[growing.shown_to..string.at], shown);
            growing.shown_to = string.at;
            self.revision += 1;
        }
        // The lexer waits at a closing quote until it has seen the next key. An enum need not.
        let is_at_quote = text[..string.from].ends_with('"') && text[string.at..].starts_with('"');
        if let Some((target, key)) = growing.awaited.take_if(|_| is_at_quote) {
            let mut tape = Tape::new(false);
            tape.push(Kind::Loose, string.from - 1..string.at + 1);
            if self.show(scene, &target, &key, Doc::new(text, &tape).item(0))
                && let (Some(growing), Some(field)) = (&mut self.growing, target.field)
            {
                (growing.route, growing.shown_to) =
                    (Some([&self.route[..], &[field]].concat()), string.at);
                self.revision += 1;
            }
        }
    }
}
