//! The root of an answer: wrappers and tool calls around it, and schemas in place of it.

use super::{Binder, Place};
use crate::parse::names::fold;
use crate::parse::plan::{Form, Id, Union};
use crate::parse::syntax::{Item, Kind, Member};
use crate::parse::{IssueKind, RepairKind};

/// The key under which a dialect puts a root that is no object.
pub const WRAPPER_KEY: &str = "value";

const CALL_NAME_KEYS: [&str; 6] =
    ["name", "tool", "function", "tool_name", "function_name", "action"];
const CALL_OTHER_KEYS: [&str; 4] = ["id", "type", "call_id", "index"];
const ANSWER_KEYS: [&str; 5] = ["value", "answer", "result", "output", "label"];
const SCHEMA_KEYS: [&str; 8] =
    ["type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const", "properties"];
const JSON_TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];

pub fn is_arguments_key(key: &str) -> bool {
    matches!(key, "arguments" | "parameters" | "args" | "input" | "action_input")
}

/// How much a value looks like a try at the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    None,
    /// It has some key of the type.
    Slight,
    /// It has most of the required keys, or is the right kind of collection.
    Strong,
}

impl Binder<'_> {
    /// Binds a whole answer.
    pub fn answer(&mut self, item: Item<'_>) {
        let (plan, framing) = (self.plan, self.parser.framing);
        let wrapped = framing.wrapped.then(|| item.get(WRAPPER_KEY)).flatten();
        let others = || {
            item.members()
                .filter(|member| member.value.index != wrapped.map_or(0, |inner| inner.index))
        };
        let is_own_key = || plan.takes_key(self.target(), WRAPPER_KEY);
        match wrapped {
            Some(inner) if others().all(|other| other.name != WRAPPER_KEY && !is_own_key()) => {
                others().for_each(|other| self.ignore(&other, &Place::Root));
                self.bind(plan.root, inner, &Place::Root);
            }
            _ => self.unwrapped(plan.root, item, &Place::Root),
        }
        if let Some(check) = plan.final_check.as_ref().filter(|_| self.log.cost.faults == 0)
            && let Err(invalid) = check(&self.log.json)
        {
            // The paths are of the answer, which may lie in any wrapper.
            let known = self.log.issues.len();
            self.rejected(invalid, wrapped.unwrap_or(item), &Place::Root);
            if self.unwrapped_any {
                self.log.issues[known..]
                    .iter_mut()
                    .for_each(|issue| (issue.patchable, issue.found) = (false, String::new()));
            }
        }
    }

    /// The form that the reply's outermost value should have.
    fn target(&self) -> Id {
        let variant =
            self.root_union().zip(self.forced).and_then(|(union, index)| union.variants.get(index));
        variant.and_then(|variant| variant.body).unwrap_or(self.plan.root)
    }

    fn root_union(&self) -> Option<&Union> {
        if let Form::Union(union) = self.plan.core(self.plan.root) { Some(union) } else { None }
    }

    fn unwrapped(&mut self, root: Id, mut item: Item<'_>, place: &Place<'_>) {
        loop {
            let target = self.target();
            if self.is_plainly_own(target, item) {
                return self.bind(root, item, place);
            }
            if self.is_encoded(item) && !self.plan.takes_text(target) {
                self.unwrapped_any = true;
                return self.decoded(root, item, place, Self::unwrapped);
            }
            if self.is_schema(target, item) {
                return self.log.issue(IssueKind::NoAnswer, item, place, || {
                    "an answer in place of its schema".to_owned()
                });
            }
            let Some(inner) =
                self.call_arguments(target, item).or_else(|| self.content_of(target, item))
            else {
                return self.bind(root, item, place);
            };
            self.log.repair(RepairKind::Wrapper, item, place);
            self.unwrapped_any = true;
            item = inner;
        }
    }

    /// Whether `item` is an object with only the record's keys, which spares the other questions.
    fn is_plainly_own(&self, target: Id, item: Item<'_>) -> bool {
        let Form::Record(record) = self.plan.core(target) else { return false };
        item.kind() == Kind::Object && item.members().all(|member| record.names.has(&member.name))
    }

    /// The arguments, if `item` is a tool call. Its name may pick the variant.
    fn call_arguments<'a>(&mut self, target: Id, item: Item<'a>) -> Option<Item<'a>> {
        if let Some(call) = item
            .get("function")
            .filter(|call| call.members().any(|member| is_arguments_key(&member.name)))
        {
            let is_envelope = item.members().all(|member| {
                member.name == "function" || CALL_OTHER_KEYS.contains(&&*member.name)
            });
            return (is_envelope && !self.plan.takes_key(target, "function")).then_some(call);
        }
        let arguments = only(item.members().filter(|member| is_arguments_key(&member.name)))?;
        let name = only(item.members().filter(|member| CALL_NAME_KEYS.contains(&&*member.name)))?
            .value
            .name()?;
        let is_call_key = |key: &str| {
            is_arguments_key(key) || CALL_NAME_KEYS.contains(&key) || CALL_OTHER_KEYS.contains(&key)
        };
        let is_own = match self.plan.core(target) {
            Form::Map { value, .. } => {
                self.plan.takes_object(*value) || self.plan.takes_text(*value)
            }
            Form::Record(_) if self.parser.plan.is_some() => {
                self.plan.names_key(target, &arguments.name)
            }
            _ => self.plan.takes_key(target, &arguments.name),
        };
        let holds_json = arguments.value.kind().is_container() || self.is_encoded(arguments.value);
        if is_own || !holds_json || !item.members().all(|member| is_call_key(&member.name)) {
            return None;
        }
        let variant = self
            .root_union()
            .filter(|union| !union.is_plain())
            .and_then(|union| union.names.find(&name).index());
        self.forced = self.forced.or(variant);
        Some(arguments.value)
    }

    /// The one thing inside `item` that can be the answer, if `item` itself cannot.
    fn content_of<'a>(&self, target: Id, item: Item<'a>) -> Option<Item<'a>> {
        let plan = self.plan;
        if item.kind() == Kind::Array {
            let is_entries = matches!(plan.core(target), Form::Map { .. })
                && item.items().all(|entry| entry.get("key").is_some());
            let first = item.items().next()?;
            if let Form::List { item: each, .. } = plan.core(target) {
                return only(item.items()).filter(|_| {
                    first.kind() == Kind::Array
                        && !plan.takes_array(*each)
                        && !plan.takes_object(*each)
                });
            }
            let first = Some(first).filter(|_| !plan.takes_array(target) && !is_entries)?;
            return item.items().skip(1).all(|other| other.raw() == first.raw()).then_some(first);
        }
        let members = || item.members().filter(|member| !fold(&member.name).starts_with("error"));
        let holds = |member: &Member<'_>, kind| {
            member.value.kind() == kind || self.is_encoded(member.value)
        };
        let member = match plan.core(target) {
            Form::Any => None,
            Form::Map { value, .. } if plan.takes_object(*value) => None,
            Form::Map { value, .. } => only(item.members()).and(only(members())).filter(|member| {
                member.value.kind() == Kind::Object
                    || (self.is_encoded(member.value) && !plan.takes_text(*value))
            }),
            _ if item.members().any(|member| self.is_own_key(target, &member.name)) => None,
            Form::List { .. } | Form::Tuple(_) => {
                only(members().filter(|member| holds(member, Kind::Array)))
                    .or_else(|| only(members().filter(|m| holds(m, Kind::Object))))
            }
            _ if plan.takes_object(target) => {
                only(members().filter(|member| self.likeness(member.value) > Likeness::None))
            }
            _ => only(members().filter(|member| self.is_answer_key(&member.name)))
                .or_else(|| only(item.members()).and(only(members()))),
        };
        member.map(|member| member.value)
    }

    /// Whether an object with this key is the answer itself, or one item of it.
    fn is_own_key(&self, target: Id, key: &str) -> bool {
        match self.plan.core(target) {
            Form::List { item, .. } => self.plan.names_key(*item, key),
            Form::Tuple(_) => key == "0",
            Form::Record(_) if self.parser.plan.is_some() => self.plan.names_key(target, key),
            _ => self.plan.takes_key(target, key),
        }
    }

    /// Whether `key` labels the answer: it is the type's name, or a word such as "answer".
    pub fn is_answer_key(&self, key: &str) -> bool {
        let key = fold(key);
        ANSWER_KEYS.contains(&&*key) || key == fold(&self.plan.name)
    }

    /// Whether `item` is a JSON Schema, where the type is not one that could hold it.
    fn is_schema(&self, target: Id, item: Item<'_>) -> bool {
        let holds_any = self.plan.may_be(target, &|form| match form {
            Form::Map { value, .. } => {
                self.plan.takes_object(*value) && self.plan.takes_text(*value)
            }
            Form::Record(record) => record
                .fields
                .iter()
                .any(|field| field.flatten && self.plan.takes_key(field.form, "\0")),
            _ => matches!(form, Form::Any),
        });
        if holds_any || item.kind() != Kind::Object {
            return false;
        }
        let is_subschema =
            |item: Item<'_>| item.members().any(|member| SCHEMA_KEYS.contains(&&*member.name));
        let is_typed =
            item.get("type").and_then(Item::name).is_some_and(|name| JSON_TYPES.contains(&&*name));
        let is_own = |key: &str| self.is_own_key(target, key) && key != "type";
        item.members().filter(|member| !self.plan.names_key(target, &member.name)).any(
            |Member { name, value, .. }| match &*name {
                "properties" if value.kind() == Kind::Object => {
                    let is_echo = value.members().next().is_some()
                        && value.members().all(|member| is_subschema(member.value));
                    // With values filled in, its own `title` would still pass for the answer's.
                    is_echo
                        || (is_typed
                            && item.members().any(|member| {
                                self.plan.names_key(target, &member.name) && is_own(&member.name)
                            }))
                }
                "items" | "additionalProperties" => is_typed && is_subschema(value),
                "enum" => is_typed && value.kind() == Kind::Array,
                "anyOf" | "oneOf" => value.kind() == Kind::Array && value.items().all(is_subschema),
                _ => false,
            },
        )
    }

    /// How much `item`, which may be unfinished, or anything in it looks like the answer.
    pub fn likeness(&self, item: Item<'_>) -> Likeness {
        let plan = self.plan;
        let mut target = self.target();
        match (plan.core(target), item.kind()) {
            _ if self.is_encoded(item) => return Likeness::Slight,
            (Form::Any, _) | (Form::Map { .. }, Kind::Object) => return Likeness::Strong,
            (Form::List { item: each, .. }, _) if plan.takes_object(*each) => target = *each,
            (Form::List { .. } | Form::Tuple(_), Kind::Array) => return Likeness::Strong,
            _ => {}
        }
        let is_own = |key: &str| {
            plan.names_key(target, key) || (!plan.takes_object(target) && self.is_answer_key(key))
        };
        let own = match item.kind() {
            Kind::Object => item
                .items()
                .step_by(2)
                .filter(|key| key.name().is_some_and(|key| is_own(&key)))
                .count(),
            _ => 0,
        };
        let required = match plan.core(target) {
            Form::Record(record) => {
                record.fields.iter().filter(|field| plan.is_required(field)).count()
            }
            _ => 1,
        };
        let inside = || item.items().map(|part| self.likeness(part)).max();
        match own {
            0 => inside().unwrap_or(Likeness::None),
            _ if 2 * own > required => Likeness::Strong,
            _ => inside().unwrap_or(Likeness::None).max(Likeness::Slight),
        }
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
