//! Keeps a partial value in step with a growing tape, visiting each token once.
//!
//! It goes into objects and lists that have the expected form. Whatever else has ended is given
//! whole to the lenient reader.

use super::fill::{fill, slot_at};
use super::follow::Items;
use crate::output::{Seed, Slot};
use crate::parse::bind::{Binder, Log, Place, WRAPPER_KEY, is_arguments_key};
use crate::parse::plan::{Form, Id, Plan, Tagging, Union};
use crate::parse::syntax::{Doc, Item, Kind, Lexer, decode_into};
use crate::parse::{Issue, IssueKind, Parser};
use crate::rules::Segment;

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
    growing: Option<Growing>,
    /// The map key that a union will go under, once its tag has come.
    tagless_key: String,
    log: Log,
}

/// A string that has not ended.
struct Growing {
    /// The routes to its field and to its text, which newtypes may lie between, if it is shown.
    route: Option<Vec<usize>>,
    text_route: Option<Vec<usize>>,
    shown_to: usize,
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
        let may_be_call =
            |frame: &Frame| frame.is_root && frame.count <= 1 && self.frames.len() == 1;
        let is_call_key =
            |issue: &Issue| ["name", "type", "id"].iter().any(|key| issue.path() == key);
        if self.frames.first().is_some_and(may_be_call) && self.issues.iter().all(is_call_key) {
            &[]
        } else {
            &self.issues
        }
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
                return self.grow(scene, Some(Target::root(scene.plan)), "");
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
                    return self.grow(scene, None, "");
                }
                Some(_) if part.index == doc.tape.len() && scene.lexer.open_value().is_none() => {
                    return;
                }
                Some(_) => {}
            }
            let name = if is_object { key.text().unwrap_or_default() } else { "".into() };
            if !self.part(scene, &name, part) {
                return;
            }
        }
    }

    /// Deals with the top frame's next part, or says that it must wait.
    fn part(&mut self, scene: &mut Scene<'_>, name: &str, part: Item<'_>) -> bool {
        let tape = scene.doc.tape;
        let Some(frame) = self.frames.last() else { return false };
        let (role, is_root) = (frame.role, frame.is_root);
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
        let target = self.target(scene, name);
        if part.index == tape.len() {
            self.grow(scene, target, name);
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
            None => self.is_rough |= !matches!(role, Role::Tagless(_)),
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
        let part = |field, id, segment| {
            Some(Target { field: Some(field), id, segment: Some(segment), is_body: false })
        };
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
                let segment = Some(Segment::Key(name.to_owned()));
                Some(match scene.plan[id] {
                    Form::Newtype(inner) => {
                        Target { field: Some(0), id: inner, segment, is_body: false }
                    }
                    _ => Target { field: None, id, segment, is_body: true },
                })
            }
            Role::Wrapper if scene.parser.framing.wrapped && name == WRAPPER_KEY => {
                Some(Target::root(scene.plan))
            }
            _ => None,
        }
    }

    fn open_root(&mut self, scene: &mut Scene<'_>, item: Item<'_>) -> bool {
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
    fn open(&mut self, scene: &mut Scene<'_>, target: &Target, key: &str, item: Item<'_>) -> bool {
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

    fn push(&mut self, role: Role, item: Item<'_>, outside: (usize, usize), is_root: bool) {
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
    fn enter_layers<'k>(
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

    fn put(&mut self, scene: &mut Scene<'_>, key: &str, seed: Seed<'_>) -> Option<()> {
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
    fn take_tag(&mut self, scene: &mut Scene<'_>, id: Id, name: &str, part: Item<'_>) -> bool {
        let Form::Union(union) = &scene.plan[id] else { return false };
        let variant = match &union.tagging {
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } if tag.has(name) => {
                part.name()
            }
            Tagging::External => Some(name.into()),
            _ => None,
        };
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

    fn arrived(&mut self, target: &Target) {
        self.has_content = true;
        if let Some(frame) =
            self.frames.last_mut().filter(|frame| frame.seen.last() != target.field.as_ref())
        {
            frame.seen.extend(target.field);
        }
    }

    /// Reads a part that has ended.
    fn whole(&mut self, scene: &mut Scene<'_>, target: &Target, key: &str, item: Item<'_>) {
        self.arrived(target);
        let Some(field) = target.field else {
            self.is_rough = true;
            return;
        };
        let mut log = std::mem::take(&mut self.log);
        log.reuse_for_ops();
        let mut binder = Binder::new(scene.plan, scene.parser, log);
        let outer = Place::Root.below(&self.path);
        binder.part(target.id, item, &outer.below(target.segment.as_slice()));
        let mut log = binder.log;
        let is_valid = log.cost.faults == 0;
        if let Some(slot) =
            self.growing.as_ref().and_then(|growing| slot_at(scene.root, growing.route.as_ref()?))
        {
            slot.retract();
        }
        if let Some(slot) = slot_at(scene.root, &self.route)
            .and_then(|slot| slot.latest()?.slot(field))
            .filter(|_| is_valid)
        {
            fill(slot, key, &log);
        }
        self.revision += 1;
        if let (Some(Segment::Index(_)), Some(frame)) = (&target.segment, self.frames.last_mut()) {
            match is_valid {
                true if frame.is_root => self.items.push(&log.json),
                true => {}
                // Later items would be shown at the wrong positions.
                false => frame.role = Role::Spent,
            }
        }
        // `null` may ask for a default, which only the whole record can tell.
        if item.kind() == Kind::Null {
            self.is_rough |= !is_valid;
        } else {
            let room = MAX_ISSUES.saturating_sub(self.issues.len());
            self.issues.extend(log.issues.drain(..).take(room));
        }
        self.log = log;
    }

    /// Shows more of the string that the lexer is in; the first call names its target.
    fn grow(&mut self, scene: &mut Scene<'_>, target: Option<Target>, key: &str) {
        let Some(string) = scene.lexer.open_value() else { return };
        if self.growing.is_none() {
            let is_free = |id| match scene.plan.core(id) {
                Form::Text { rules, syntax } => {
                    syntax.is_none() && rules.length.max != 1 && scene.parser.choices.is_empty()
                }
                form => matches!(form, Form::Any),
            };
            let length = self.route.len();
            let route =
                target.filter(|target| !target.is_body && is_free(target.id)).and_then(|target| {
                    self.route.extend(target.field);
                    let outermost = self.route.clone();
                    let (_, key) = self.enter_layers(scene, target.id, key)?;
                    self.put(scene, key, Seed::Text(""))?;
                    Some((outermost, self.route.clone()))
                });
            self.route.truncate(length);
            let (route, text_route) = route.unzip();
            self.growing = Some(Growing { route, text_route, shown_to: string.from });
        }
        let Some(growing) = self.growing.as_mut().filter(|growing| growing.shown_to < string.at)
        else {
            return;
        };
        let shown = growing
            .text_route
            .as_ref()
            .and_then(|route| slot_at(scene.root, route)?.latest()?.text_mut());
        if let Some(text) = shown {
            // A bad escape is an issue when the string ends.
            let _ = decode_into(&scene.doc.text[growing.shown_to..string.at], text);
            self.revision += 1;
        }
        growing.shown_to = string.at;
    }

    fn close(&mut self, scene: &Scene<'_>) {
        let Some(frame) = self.frames.pop() else { return };
        match frame.role {
            Role::Parts(id) => {
                let fields = if let Form::Record(record) = &scene.plan[id] {
                    &record.fields[..]
                } else {
                    &[]
                };
                let outer = Place::Root.below(&self.path);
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
                    self.issues.extend(
                        (self.issues.len() < MAX_ISSUES)
                            .then(|| Issue { path: outer.key(&field.name).path(), ..issue }),
                    );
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

impl Target {
    fn root(plan: &Plan) -> Self {
        Self { field: None, id: plan.root, segment: None, is_body: false }
    }
}

fn is_record(plan: &Plan, id: Id, item: Item<'_>) -> bool {
    matches!(plan[id], Form::Record(_)) && item.kind() == Kind::Object
}
