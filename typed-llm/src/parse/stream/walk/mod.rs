//! Keeps a partial value in step with a growing tape, visiting each token once.
//!
//! It goes into objects and lists that have the expected form. Whatever else has ended is given
//! whole to the lenient reader.

mod containers;
mod flatten;
mod leaves;

use leaves::Growing;

use super::fill::fill;
use super::items::Items;
use crate::output::Slot;
use crate::parse::bind::{Binder, Log, WRAPPER_KEY, is_arguments_key};
use crate::parse::plan::{Form, Id, Plan, Tagging};
use crate::parse::syntax::{Doc, Item, Kind, Lexer};
use crate::parse::{Issue, Parser};
use crate::rules::Segment;

/// The keys of a tool call, besides its arguments.
const CALL_KEYS: [&str; 3] = ["name", "type", "id"];

/// More issues than this are left for the end of the reply.
const MAX_ISSUES: usize = 100;

pub(super) struct Scene<'a> {
    pub doc: &'a Doc<'a>,
    pub lexer: &'a Lexer,
    pub plan: &'a Plan,
    pub parser: &'a Parser,
    pub root: &'a mut dyn Slot,
}

/// What an open container is to the type.
#[derive(Clone, Copy)]
enum Role {
    /// Its parts are those of this form: a record, list, map or untyped JSON.
    Parts(Id),
    /// A union, whose tag has not come.
    Tagless(Id),
    /// The object around the body of the variant at this index.
    Around(Id, usize),
    /// Something around the answer.
    Wrapper,
    /// Its parts are of no use.
    Spent,
}

struct Frame {
    role: Role,
    token: usize,
    /// The token of the first part that has not been dealt with.
    next: usize,
    count: usize,
    /// The fields that have come.
    seen: Vec<usize>,
    /// The lengths of the route and the path outside this frame.
    outside: (usize, usize),
    is_root: bool,
}

/// Where a part goes.
struct Target {
    /// `None` when the slot is the frame's own: a variant's body, or a wrapped root.
    field: Option<usize>,
    id: Id,
    segment: Option<Segment>,
    is_body: bool,
    /// Whether `field` is of a flattened struct, and not of the frame's own.
    is_flattened: bool,
}

#[derive(Default)]
pub(super) struct Walk {
    pub revision: u64,
    pub items: Items,
    issues: Vec<Issue>,
    frames: Vec<Frame>,
    route: Vec<usize>,
    path: Vec<Segment>,
    has_begun: bool,
    /// Something has been found that is the type's.
    has_content: bool,
    /// Something was passed over, so the whole value must be read when it ends.
    is_rough: bool,
    /// The root has a key that no tool call has.
    is_no_call: bool,
    growing: Option<Growing>,
    /// The map key that a union will go under, once its tag has come.
    tagless_key: String,
    log: Log,
}

impl Walk {
    pub fn reset(&mut self, root: &mut dyn Slot) {
        if self.has_begun || self.growing.is_some() {
            let revision = self.revision + u64::from(root.latest().is_some());
            root.retract();
            *self = Self { revision, ..Self::default() };
        }
    }

    /// Until the root has ended, it could still be a tool call around the answer.
    pub fn certain_issues(&self) -> &[Issue] {
        let is_call_key = |issue: &Issue| CALL_KEYS.iter().any(|key| issue.path() == key);
        let may_be_call = !self.frames.is_empty() && !self.is_no_call;
        if may_be_call && self.issues.iter().all(is_call_key) { &[] } else { &self.issues }
    }

    /// Takes in the rest of a value that has ended, and says whether it is a valid answer.
    pub fn finish(&mut self, scene: &mut Scene<'_>) -> bool {
        self.advance(scene);
        if self.is_rough || !self.has_content {
            let mut binder = Binder::new(scene.plan, scene.parser, Log::new(false, true));
            binder.answer(scene.doc.item(0));
            self.issues = binder.log.issues.iter().take(MAX_ISSUES).cloned().collect();
            if self.issues.is_empty() {
                fill(scene.root, "", &binder.log);
                self.revision += 1;
            }
        }
        self.issues.is_empty()
    }

    pub fn advance(&mut self, scene: &mut Scene<'_>) {
        let doc = scene.doc;
        if !self.has_begun {
            if doc.tape.len() == 0 {
                return if self.growing.is_some() {
                    self.grow(scene)
                } else {
                    self.sprout(scene, Some(Target::root(scene.plan)), "")
                };
            }
            self.has_begun = true;
            match scene.parser.framing.wrapped && doc.item(0).kind() == Kind::Object {
                true => self.push(Role::Wrapper, doc.item(0), (0, 0), false),
                false => drop(self.open_root(scene, doc.item(0))),
            }
        }
        while let Some(frame) = self.frames.last() {
            let is_object = doc.item(frame.token).kind() == Kind::Object;
            let (key, part) = (doc.item(frame.next), doc.item(frame.next + usize::from(is_object)));
            match doc.tape.kind(key.index) {
                None => return,
                Some(Kind::Close) => {
                    self.close(scene);
                    continue;
                }
                Some(_) if part.index == doc.tape.len() && self.growing.is_some() => {
                    return self.grow(scene);
                }
                Some(_) if part.index == doc.tape.len() && scene.lexer.open_value().is_none() => {
                    return;
                }
                Some(_) => {}
            }
            let name = if is_object { key.text().unwrap_or_default() } else { "".into() };
            let (outside, depth) = (self.route.len(), self.frames.len());
            let flattened = self.enter_flattened(scene, &name);
            let is_flattened = flattened.is_some();
            let goes_on = self.part(scene, &name, part, flattened);
            match self.frames.get_mut(depth).filter(|_| is_flattened) {
                Some(opened) => opened.outside.0 = outside,
                None if is_flattened => self.route.truncate(outside),
                None => {}
            }
            if !goes_on {
                return;
            }
        }
    }

    /// Deals with the top frame's next part, or says that it must wait.
    fn part(
        &mut self,
        scene: &mut Scene<'_>,
        name: &str,
        part: Item<'_>,
        flattened: Option<Target>,
    ) -> bool {
        let tape = scene.doc.tape;
        let Some(frame) = self.frames.last() else { return false };
        let (role, is_root) = (frame.role, frame.is_root);
        self.is_no_call |= is_root && !CALL_KEYS.contains(&name) && !is_arguments_key(name);
        let in_list =
            scene.doc.item(frame.token).kind() == Kind::Array && !matches!(role, Role::Wrapper);
        if in_list && tape.after(part.index).is_none() {
            return false;
        }
        if let Role::Tagless(id) = role
            && self.take_tag(scene, id, name, part)
        {
            return true;
        }
        let target = flattened.or_else(|| self.target(scene, name));
        if part.index == tape.len() {
            self.sprout(scene, target, name);
            return false;
        }
        let may_hold_root = matches!(role, Role::Wrapper)
            || (is_root && (!self.has_content || is_arguments_key(name)));
        let is_known = |id| scene.plan.names_key(id, name);
        let is_opened = match &target {
            _ if in_list || !part.kind().is_container() => false,
            Some(target) if target.field.is_none() && !target.is_body => {
                self.open_root(scene, part)
            }
            Some(target) => self.open(scene, target, name, part),
            None if matches!(role, Role::Tagless(id) if is_known(id)) => false,
            None => may_hold_root && self.open_root(scene, part),
        };
        if is_opened {
            return true;
        }
        let Some(after) = tape.after(part.index) else { return false };
        match target {
            Some(target) => self.whole(scene, &target, name, part),
            None => {
                self.is_rough |= match role {
                    // A repeated or flattened field, or a tool call's encoded arguments.
                    Role::Parts(id) => {
                        scene.plan.takes_key(id, name) || (is_root && is_arguments_key(name))
                    }
                    Role::Tagless(_) | Role::Around(..) => false,
                    Role::Wrapper | Role::Spent => true,
                }
            }
        }
        self.growing = None;
        self.step(after);
        true
    }

    fn step(&mut self, next: usize) {
        if let Some(frame) = self.frames.last_mut() {
            (frame.next, frame.count) = (next, frame.count + 1);
        }
    }

    /// Where the top frame's next part goes, if anywhere.
    fn target(&self, scene: &Scene<'_>, name: &str) -> Option<Target> {
        let frame = self.frames.last()?;
        let part = |field, id, segment| Some(Target::part(field, id, segment));
        let is_array = scene.doc.item(frame.token).kind() == Kind::Array;
        match frame.role {
            Role::Parts(id) => match &scene.plan[id] {
                Form::Record(record) => {
                    let index = record
                        .names
                        .find(name)
                        .index()
                        .filter(|index| !frame.seen.contains(index))?;
                    part(
                        index,
                        record.fields[index].form,
                        Segment::Key(record.fields[index].name.clone()),
                    )
                }
                Form::List { item, .. } => part(0, *item, Segment::Index(frame.count)),
                Form::Map { value, .. } => part(0, *value, Segment::Key(name.to_owned())),
                _ if is_array => part(0, id, Segment::Index(frame.count)),
                _ => part(0, id, Segment::Key(name.to_owned())),
            },
            Role::Around(id, index) => {
                let Form::Union(union) = &scene.plan[id] else { return None };
                let is_body = match &union.tagging {
                    Tagging::Adjacent { content, .. } => content.has(name),
                    _ => union.names.find(name).index() == Some(index),
                };
                let id = union.variants[index].body.filter(|_| is_body)?;
                let segment = Segment::Key(name.to_owned());
                Some(match scene.plan[id] {
                    Form::Newtype(inner) => Target::part(0, inner, segment),
                    _ => Target {
                        field: None,
                        id,
                        segment: Some(segment),
                        is_body: true,
                        is_flattened: false,
                    },
                })
            }
            Role::Wrapper if scene.parser.framing.wrapped && name == WRAPPER_KEY => {
                Some(Target::root(scene.plan))
            }
            _ => None,
        }
    }

    fn arrived(&mut self, target: &Target) {
        self.has_content = true;
        if !target.is_flattened
            && let Some(frame) =
                self.frames.last_mut().filter(|frame| frame.seen.last() != target.field.as_ref())
        {
            frame.seen.extend(target.field);
        }
    }
}

impl Target {
    fn part(field: usize, id: Id, segment: Segment) -> Self {
        Self { field: Some(field), id, segment: Some(segment), is_body: false, is_flattened: false }
    }

    fn root(plan: &Plan) -> Self {
        Self { field: None, id: plan.root, segment: None, is_body: false, is_flattened: false }
    }
}
