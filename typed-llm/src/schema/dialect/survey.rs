//! Measures a rewritten schema against a strict mode's limits.

use std::collections::hash_map::{Entry, HashMap};

use serde_json::Value;

use super::limits::subject;
use super::{Limits, Recursion, Tally};
use crate::schema::SchemaError;
use crate::schema::document::Document;
use crate::schema::keywords::{alternatives, children, members, properties, referent};

/// Past this, spelling out its references would make a schema too large to send.
const MAX_EXPANDED: usize = 50_000;

/// References are followed no deeper than this, to keep within the stack.
const MAX_REFERENCES: usize = 128;

impl Limits {
    pub(super) fn survey(
        &self,
        document: &Document,
        title: &str,
        wrapped: bool,
    ) -> Result<Tally, SchemaError> {
        if !self.closed && self.recursion == Recursion::Allowed {
            return Ok(Tally::NONE);
        }
        let mut survey = Survey {
            limits: self,
            document,
            known: HashMap::new(),
            entered: Vec::new(),
            path: Vec::new(),
        };
        let expanded = survey.measure(&document.root).and_then(|expanded| match self.recursion {
            Recursion::Refused if expanded.schemas > MAX_EXPANDED => Err("is too large"),
            Recursion::ThroughOptionals => survey.required_cycles().map(|()| expanded),
            _ => Ok(expanded),
        });
        let Expanded { depth, optionals, unions, .. } = expanded.map_err(|reason| {
            let path = survey.path[usize::from(wrapped).min(survey.path.len())..]
                .join(".")
                .replace(".[]", "[]");
            SchemaError::new(
                path,
                format!("{}'s strict mode refuses {}: it {reason}", self.provider, subject(title)),
            )
        })?;
        let tally = Tally { depth, optionals, unions, ..as_written(document) };
        self.check(&tally, title).map(|()| tally)
    }
}

/// The counts that take each definition once.
fn as_written(document: &Document) -> Tally {
    let characters = |texts: &mut dyn Iterator<Item = &str>| {
        texts.map(|text| text.chars().count()).sum::<usize>()
    };
    let mut tally = Tally {
        characters: characters(&mut document.defs.keys().map(String::as_str)),
        ..Tally::NONE
    };
    let mut pending: Vec<_> = document.defs.values().chain([&document.root]).collect();
    while let Some(schema) = pending.pop() {
        pending.extend(children(schema));
        let values = schema["enum"].as_array().map_or(&[][..], Vec::as_slice);
        let in_values =
            characters(&mut values.iter().chain(schema.get("const")).filter_map(Value::as_str));
        tally.properties += properties(schema).count();
        tally.enum_values += values.len();
        tally.characters +=
            in_values + characters(&mut properties(schema).map(|(key, _)| key.as_str()));
        tally.long_enum_characters =
            tally.long_enum_characters.max(if values.len() > 250 { in_values } else { 0 });
    }
    tally
}

/// The counts that take a definition each time it is used.
#[derive(Clone, Copy, Default)]
struct Expanded {
    depth: usize,
    optionals: usize,
    unions: usize,
    schemas: usize,
}

struct Survey<'a> {
    limits: &'a Limits,
    document: &'a Document,
    known: HashMap<&'a str, Expanded>,
    entered: Vec<&'a str>,
    /// Left at the fault, if there is one.
    path: Vec<&'a str>,
}

/// Each schema in `schema`, with its step in a path and whether it may be left out.
fn parts(schema: &Value) -> impl Iterator<Item = (Option<&str>, &Value, bool)> {
    let members = members(schema)
        .map(|(key, property, is_required)| (Some(key.as_str()), property, !is_required));
    let items = schema
        .get("items")
        .into_iter()
        .chain(schema["prefixItems"].as_array().into_iter().flatten());
    let values = schema.get("additionalProperties").filter(|values| values.is_object());
    let forms = alternatives(schema).into_iter().flatten().map(|form| (None, form, false));
    members.chain(items.chain(values).map(|item| (Some("[]"), item, false))).chain(forms)
}

impl<'a> Survey<'a> {
    fn measure(&mut self, schema: &'a Value) -> Result<Expanded, &'static str> {
        if let Some((name, definition)) =
            referent(schema).and_then(|name| self.document.defs.get_key_value(name))
        {
            return self.measure_definition(name, definition);
        }
        let is_typed =
            ["type", "anyOf", "enum", "const"].iter().any(|keyword| schema.get(keyword).is_some());
        if self.limits.closed
            && (!is_typed || (schema["type"] == "array" && schema.get("items").is_none()))
        {
            return Err(Limits::HOLDS_ANY);
        }
        if self.limits.closed && schema["additionalProperties"].is_object() {
            return Err(Limits::MIXES_KEYS);
        }
        let is_union = schema["type"].is_array() || alternatives(schema).is_some();
        let mut sum = Expanded { unions: is_union.into(), schemas: 1, ..Expanded::default() };
        for (step, part, optional) in parts(schema) {
            let before = self.path.len();
            self.path.extend(step);
            let part = self.measure(part)?;
            self.path.truncate(before);
            sum = Expanded {
                depth: sum.depth.max(part.depth),
                optionals: sum
                    .optionals
                    .saturating_add(part.optionals)
                    .saturating_add(optional.into()),
                unions: sum.unions.saturating_add(part.unions),
                schemas: sum.schemas.saturating_add(part.schemas),
            };
        }
        Ok(Expanded { depth: sum.depth + usize::from(schema["type"] == "object"), ..sum })
    }

    fn measure_definition(
        &mut self,
        name: &'a str,
        definition: &'a Value,
    ) -> Result<Expanded, &'static str> {
        if let Some(known) = self.known.get(name) {
            return Ok(*known);
        }
        if self.entered.contains(&name) {
            let recursion = self.limits.recursion;
            return if recursion == Recursion::Refused {
                Err(recursion.reason())
            } else {
                Ok(Expanded::default())
            };
        }
        if self.entered.len() == MAX_REFERENCES {
            return Err("is nested too deeply");
        }
        self.entered.push(name);
        let expanded = self.measure(definition)?;
        self.entered.pop();
        self.known.insert(name, expanded);
        Ok(expanded)
    }

    /// The definitions that are left when those that require no other are taken away, again and again.
    fn leading_to_cycles(&self) -> HashMap<&'a str, usize> {
        let (mut requirements, mut users) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (name, definition) in &self.document.defs {
            let mut pending = vec![definition];
            while let Some(schema) = pending.pop() {
                if let Some(target) = referent(schema) {
                    *requirements.entry(name.as_str()).or_insert(0) += 1;
                    users.entry(target).or_default().push(name.as_str());
                } else {
                    pending.extend(
                        parts(schema).filter(|(.., optional)| !optional).map(|(_, part, _)| part),
                    );
                }
            }
        }
        let mut free: Vec<_> =
            users.keys().copied().filter(|name| !requirements.contains_key(name)).collect();
        while let Some(name) = free.pop() {
            for user in users.remove(name).unwrap_or_default() {
                if let Entry::Occupied(mut count) = requirements.entry(user) {
                    *count.get_mut() -= 1;
                    if *count.get() == 0 {
                        free.push(count.remove_entry().0);
                    }
                }
            }
        }
        requirements
    }

    /// Fails if a definition reaches itself through nothing optional.
    fn required_cycles(&mut self) -> Result<(), &'static str> {
        let suspects = self.leading_to_cycles();
        for (name, definition) in
            self.document.defs.iter().filter(|(name, _)| suspects.contains_key(name.as_str()))
        {
            let mut met = std::collections::HashSet::new();
            let mut pending = vec![(definition, Vec::new())];
            while let Some((schema, path)) = pending.pop() {
                match referent(schema) {
                    Some(target) if target == name => {
                        self.path = path;
                        return Err(self.limits.recursion.reason());
                    }
                    Some(target) if met.insert(target) => {
                        pending.extend(self.document.defs.get(target).map(|it| (it, path)))
                    }
                    Some(_) => {}
                    None => {
                        let required = parts(schema).filter(|(.., optional)| !optional);
                        pending.extend(required.map(|(step, part, _)| {
                            (part, path.iter().copied().chain(step).collect())
                        }));
                    }
                }
            }
        }
        Ok(())
    }
}
