//! Goes into and out of the objects and lists that have the expected form.

use super::{Frame, MAX_ISSUES, Role, Scene, Target, Walk};
use crate::output::Seed;
use crate::parse::bind::Place;
use crate::parse::issue::excerpt;
use crate::parse::plan::{Form, Id, Plan, Tagging, Union};
use crate::parse::stream::fill::slot_at;
use crate::parse::syntax::{Item, Kind};
use crate::parse::{Issue, IssueKind};

/// The `type` of a tool call, which may be around the answer.
const CALL_TYPES: [&str; 3] = ["function", "function_call", "tool_use"];

impl Walk {
    fn note(&mut self, issue: Issue) {
        if self.issues.len() < MAX_ISSUES {
            self.issues.push(issue);
        }
    }
    pub(super) fn open_root(&mut self, scene: &mut Scene<'_>, item: Item<'_>) -> bool {
        if !item.kind().is_container() {
            self.is_rough = true;
            return false;
        }
        // What was shown so far belonged to a wrapper.
        self.is_rough |= !self.frames.is_empty() && !scene.parser.framing.wrapped;
        self.issues.clear();
        let outside = (self.route.len(), self.path.len());
        self.frames.iter_mut().for_each(|frame| {
            frame.role = if let Role::Wrapper = frame.role { frame.role } else { Role::Spent }
        });
        if outside != (0, 0) {
            return false;
        }
        let forced = scene.parser.framing.variant;
        let role = self.begin(scene, scene.plan.root, "", item, forced);
        self.is_rough |= role.is_none();
        let may_wrap = !scene.plan.may_be(scene.plan.root, &|form| matches!(form, Form::Tuple(_)));
        self.push(
            role.unwrap_or(if may_wrap { Role::Wrapper } else { Role::Spent }),
            item,
            outside,
            true,
        );
        true
    }

    /// Goes into `item`, if it has the target's form.
    pub(super) fn open(
        &mut self,
        scene: &mut Scene<'_>,
        target: &Target,
        key: &str,
        item: Item<'_>,
    ) -> bool {
        let outside = (self.route.len(), self.path.len());
        self.route.extend(target.field);
        let role = match target.is_body {
            true => Some(Role::Parts(target.id)).filter(|_| is_record(scene.plan, target.id, item)),
            false => self.begin(scene, target.id, key, item, None),
        };
        let Some(role) = role else {
            self.route.truncate(outside.0);
            return false;
        };
        self.arrived(target);
        self.path.extend(target.segment.clone());
        self.push(role, item, outside, false);
        true
    }

    pub(super) fn push(
        &mut self,
        role: Role,
        item: Item<'_>,
        outside: (usize, usize),
        is_root: bool,
    ) {
        self.frames.push(Frame {
            role,
            token: item.index,
            next: item.index + 1,
            count: 0,
            seen: Vec::new(),
            outside,
            is_root,
        });
    }

    /// Starts a container in the slot at the route's end.
    fn begin(
        &mut self,
        scene: &mut Scene<'_>,
        id: Id,
        key: &str,
        item: Item<'_>,
        forced: Option<usize>,
    ) -> Option<Role> {
        let plan = scene.plan;
        let (seed, is_union) = match (plan.core(id), item.kind()) {
            (Form::Union(_), _) if forced.is_some() => (Seed::Variant(forced?), true),
            (Form::Union(union), Kind::Object)
                if !matches!(union.tagging, Tagging::Untagged) && !union.is_plain() =>
            {
                (Seed::Map, true)
            }
            (Form::Record(_), Kind::Object) => (Seed::Variant(0), false),
            (Form::Map { .. } | Form::Any, Kind::Object) => (Seed::Map, false),
            (Form::List { .. } | Form::Any, Kind::Array) => (Seed::List, false),
            _ => return None,
        };
        let (id, key) = self.enter_layers(scene, id, key)?;
        match (seed, &plan[id]) {
            (Seed::Variant(index), Form::Union(union)) => {
                self.begin_variant(scene, union, index, key, item)
            }
            _ if is_union => {
                self.tagless_key = key.to_owned();
                Some(Role::Tagless(id))
            }
            _ => self.put(scene, key, seed).map(|()| Role::Parts(id)),
        }
    }

    /// Starts the newtypes around the core of `id`, and gives that core with the key for its slot.
    pub(super) fn enter_layers<'k>(
        &mut self,
        scene: &mut Scene<'_>,
        mut id: Id,
        mut key: &'k str,
    ) -> Option<(Id, &'k str)> {
        for form in scene.plan.layers(id) {
            match *form {
                Form::Newtype(inner) => {
                    self.put(scene, std::mem::take(&mut key), Seed::Variant(0))?;
                    self.route.push(0);
                    id = inner;
                }
                Form::Optional(inner) | Form::Checked(inner, _) => id = inner,
                _ => {}
            }
        }
        Some((id, key))
    }

    pub(super) fn put(&mut self, scene: &mut Scene<'_>, key: &str, seed: Seed<'_>) -> Option<()> {
        self.revision += 1;
        slot_at(scene.root, &self.route)?.fill(key, seed).map(drop)
    }

    /// Starts a variant whose fields are the members of `item`.
    fn begin_variant(
        &mut self,
        scene: &mut Scene<'_>,
        union: &Union,
        index: usize,
        key: &str,
        item: Item<'_>,
    ) -> Option<Role> {
        self.put(scene, key, Seed::Variant(index))?;
        let Some(body) = union.variants.get(index)?.body else { return Some(Role::Spent) };
        match scene.plan[body] {
            Form::Newtype(inner) => {
                self.route.push(0);
                self.begin(scene, inner, "", item, None)
            }
            _ => is_record(scene.plan, body, item).then_some(Role::Parts(body)),
        }
    }

    /// If this member names the variant, starts that and goes over the object again.
    pub(super) fn take_tag(
        &mut self,
        scene: &mut Scene<'_>,
        id: Id,
        name: &str,
        part: Item<'_>,
    ) -> bool {
        let Form::Union(union) = &scene.plan[id] else { return false };
        let variant = match &union.tagging {
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } if tag.has(name) => {
                part.name()
            }
            Tagging::External => Some(name.into()),
            _ => None,
        };
        if let Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } = &union.tagging
            && let Some(unknown) = variant
                .as_ref()
                .filter(|name| !union.names.has(name) && !CALL_TYPES.contains(&&***name))
        {
            let issue = Issue::of_reply(
                IssueKind::UnknownVariant,
                format!("one of {}", union.names),
                excerpt(unknown),
                part.span(),
            );
            self.note(Issue {
                path: Place::Root.below(&self.path).key(tag.name(0)).path(),
                ..issue
            });
        }
        let (Some(index), Some(token)) = (
            variant.and_then(|name| union.names.find(&name).index()),
            self.frames.last().map(|frame| frame.token),
        ) else {
            return false;
        };
        let key = std::mem::take(&mut self.tagless_key);
        let role = match union.tagging {
            Tagging::Internal { .. } => {
                self.begin_variant(scene, union, index, &key, scene.doc.item(token))
            }
            _ => self.put(scene, &key, Seed::Variant(index)).map(|()| Role::Around(id, index)),
        };
        (self.has_content, self.growing) = (true, None);
        self.is_rough |= role.is_none();
        if let Some(frame) = self.frames.last_mut() {
            (frame.role, frame.next, frame.count) = (role.unwrap_or(Role::Spent), token + 1, 0);
        }
        true
    }

    pub(super) fn close(&mut self, scene: &Scene<'_>) {
        let Some(frame) = self.frames.pop() else { return };
        match frame.role {
            // With none of its keys, it may have been a wrapper.
            Role::Parts(_) if frame.is_root && !self.has_content => self.is_rough = true,
            Role::Parts(id) => {
                // A set's repeats are dropped when the whole value is read.
                self.is_rough |= matches!(scene.plan[id], Form::List { unique: true, .. });
                let fields = if let Form::Record(record) = &scene.plan[id] {
                    &record.fields[..]
                } else {
                    &[]
                };

                let fields = fields.iter().enumerate();
                for (_, field) in fields.filter(|(index, field)| {
                    scene.plan.is_required(field) && !frame.seen.contains(index)
                }) {
                    let issue = Issue::of_reply(
                        IssueKind::Missing,
                        scene.plan.describe(field.form),
                        "nothing",
                        scene.doc.tape.span(frame.token),
                    );
                    self.note(Issue {
                        path: Place::Root.below(&self.path).key(&field.name).path(),
                        ..issue
                    });
                }
            }
            Role::Tagless(_) => self.is_rough = true,
            _ => {}
        }
        self.route.truncate(frame.outside.0);
        self.path.truncate(frame.outside.1);
        self.step(frame.next + 1);
    }
}

fn is_record(plan: &Plan, id: Id, item: Item<'_>) -> bool {
    matches!(plan[id], Form::Record(_)) && item.kind() == Kind::Object
}
