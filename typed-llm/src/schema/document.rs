//! A JSON Schema in the one form that dialects and TypeScript are made from.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::keywords::{Object, VERBATIM, alternatives, children, overlay, referent, walk};
use super::notes;

/// A draft 2020-12 schema in which every `$ref` is `#/$defs/NAME`.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) root: Value,
    pub(crate) defs: Object,
}

impl Document {
    /// Follows references to a schema that is none.
    pub(crate) fn resolve<'a>(&'a self, mut schema: &'a Value) -> &'a Value {
        for _ in 0..self.defs.len() {
            match referent(schema).and_then(|name| self.defs.get(name)) {
                Some(definition) => schema = definition,
                None => break,
            }
        }
        schema
    }

    /// As [`resolve`](Self::resolve), but also from "this or null" to this.
    pub(super) fn present<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let schema = self.resolve(schema);
        match alternatives(schema).map(Vec::as_slice) {
            Some([value, null] | [null, value]) if null["type"] == "null" => self.resolve(value),
            _ => schema,
        }
    }

    /// A copy of `schema` with its own reference, if it is one, spelt out.
    pub(crate) fn inlined(&self, schema: &Value) -> Value {
        let mut schema = schema.clone();
        for _ in 0..self.defs.len() {
            let Some(definition) = referent(&schema).and_then(|name| self.defs.get(name)) else {
                break;
            };
            let Value::Object(mut outer) = schema else { return definition.clone() };
            outer.shift_remove("$ref");
            schema = overlay(definition.clone(), outer).into();
        }
        schema
    }

    pub(crate) fn any(&self, wanted: impl Fn(&Value) -> bool) -> bool {
        let mut pending: Vec<_> = self.defs.values().chain([&self.root]).collect();
        while let Some(schema) = pending.pop() {
            if wanted(schema) {
                return true;
            }
            pending.extend(children(schema));
        }
        false
    }

    /// The definitions that `root` reaches, in the order in which they are met.
    pub(super) fn reached<'a>(&'a self, root: &'a Value) -> Vec<(&'a str, &'a Value)> {
        let (mut reached, mut met, mut pending) = (Vec::new(), HashSet::new(), vec![root]);
        while reached.len() < self.defs.len()
            && let Some(schema) = pending.pop()
        {
            pending.extend(children(schema).into_iter().rev());
            if let Some((name, definition)) =
                referent(schema).and_then(|name| self.defs.get_key_value(name))
                && met.insert(name)
            {
                reached.push((name.as_str(), definition));
                pending.push(definition);
            }
        }
        reached
    }

    /// `root`, with the definitions that it reaches.
    pub(crate) fn rooted_at(&self, root: Value) -> Self {
        let copy = |(name, definition): (&str, &Value)| (name.to_owned(), definition.clone());
        Self { defs: self.reached(&root).into_iter().map(copy).collect(), root }
    }

    pub(crate) fn walk(&mut self, mut visit: impl FnMut(&mut Value)) {
        self.defs.values_mut().chain([&mut self.root]).for_each(|schema| walk(schema, &mut visit));
    }

    /// The name of the definition that the root merely refers to.
    pub(super) fn root_name(&self) -> Option<&str> {
        referent(&self.root)
            .filter(|_| self.root.as_object().is_some_and(|keywords| keywords.len() == 1))
    }

    pub(super) fn into_json(self, head: Object) -> Value {
        let mut json = head;
        match self.root {
            Value::Object(keywords) => json.extend(keywords),
            Value::Bool(false) => drop(json.insert("not".into(), json!({}))),
            _ => {}
        }
        if !self.defs.is_empty() {
            json.insert("$defs".into(), self.defs.into());
        }
        json.into()
    }

    pub(super) fn canonical(&self, title: &str) -> Value {
        let (mut document, root_name) = (self.rooted_at(self.root.clone()), self.root_name());
        if let Some(name) = root_name {
            document.root = document.defs.shift_remove(name).unwrap_or_default();
        }
        document.walk(|schema| {
            if root_name.is_some() && referent(schema) == root_name {
                schema["$ref"] = "#".into();
            }
            notes::demote(schema, |keyword, _| keyword != VERBATIM);
        });
        let mut head = Object::from_iter([(
            "$schema".into(),
            "https://json-schema.org/draft/2020-12/schema".into(),
        )]);
        head.extend((!title.is_empty()).then(|| ("title".into(), title.into())));
        document.into_json(head)
    }
}
