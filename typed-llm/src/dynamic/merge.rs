//! Folds `allOf`, and keywords beside a `$ref` or an `anyOf`, into plain schemas, which are all that
//! providers take. What will not fold stays in an `allOf`, for the model to read as a note.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::schema::document::Document;
use crate::schema::keywords::{
    ANNOTATIONS, children, children_mut, keywords, overlay, properties, referent, required,
    take_annotations, types,
};

/// Each pass folds one more level of inheritance.
const PASSES: usize = 8;

/// Folding copies schemas, and stops when it has copied this many.
const MAX_COPIED: usize = 100_000;

pub(super) fn simplify(document: &mut Document) {
    let mut budget = MAX_COPIED;
    for _ in 0..PASSES {
        if !document.any(has_parts) {
            break;
        }
        let before = document.clone();
        let mut folder = Folder { document: &before, budget: &mut budget };
        document
            .defs
            .values_mut()
            .chain([&mut document.root])
            .for_each(|schema| folder.fold_all(schema));
        if document.root == before.root && document.defs == before.defs {
            break;
        }
    }
    document.walk(settle);
}

struct Folder<'a> {
    document: &'a Document,
    budget: &'a mut usize,
}

fn size(schema: &Value) -> usize {
    1 + children(schema).into_iter().map(size).sum::<usize>()
}

fn has_structure(schema: &Value) -> bool {
    ["type", "$ref", "anyOf"].iter().any(|keyword| schema.get(keyword).is_some())
}

/// Whether there is anything to fold: an `allOf`, or a rule beside a `$ref` or an `anyOf`.
fn has_parts(schema: &Value) -> bool {
    let rules = || {
        let keywords = schema.as_object().into_iter().flat_map(|keywords| keywords.keys());
        keywords.map(String::as_str).filter(|keyword| !ANNOTATIONS.contains(keyword))
    };
    rules().any(|keyword| {
        keyword == "allOf" || (matches!(keyword, "$ref" | "anyOf") && rules().count() > 1)
    })
}

impl Folder<'_> {
    fn fold_all(&mut self, schema: &mut Value) {
        children_mut(schema).into_iter().for_each(|child| self.fold_all(child));
        if !has_parts(schema) {
            return;
        }
        let mut own = schema.take();
        let notes = take_annotations(&mut own);
        let Value::Object(mut own) = own else { return };
        let mut parts: Vec<Value> = ["$ref", "anyOf"]
            .iter()
            .filter_map(|keyword| Some(keywords([(keyword, own.shift_remove(*keyword)?)])))
            .collect();
        if let Some(Value::Array(all)) = own.shift_remove("allOf") {
            parts.extend(all);
        }
        parts.extend((!own.is_empty()).then(|| own.into()));
        let (mut folded, mut left) = (json!({}), Vec::new());
        for part in parts {
            match self.both(&folded, &part) {
                Some(both) => folded = both,
                None => left.push(part),
            }
        }
        if !left.is_empty() {
            left.extend(folded["allOf"].as_array().into_iter().flatten().cloned());
            folded["allOf"] = left.into();
        }
        *schema = overlay(folded, notes).into();
    }

    /// One schema that says what both do, if there is a plain one.
    fn both(&mut self, a: &Value, b: &Value) -> Option<Value> {
        self.both_within(a, b, PASSES * 2)
    }

    fn both_within(&mut self, a: &Value, b: &Value, levels: usize) -> Option<Value> {
        let levels = levels.checked_sub(1)?;
        let (a_keywords, b_keywords) = (a.as_object()?, b.as_object()?);
        if a_keywords.is_empty() || a == b {
            return Some(b.clone());
        }
        if b_keywords.keys().all(|keyword| ANNOTATIONS.contains(&keyword.as_str())) {
            return Some(overlay(a.clone(), b_keywords.clone()).into());
        }
        let (a, b) = (self.document.inlined(a), self.document.inlined(b));
        *self.budget = self.budget.checked_sub(size(&a) + size(&b))?;
        if referent(&a).or(referent(&b)).is_some() {
            return None;
        }
        for (union, other) in [(&a, &b), (&b, &a)] {
            if let Some(forms) = union["anyOf"].as_array() {
                return self.distributed(union, forms, other, levels);
            }
        }
        let mut merged = a.as_object()?.clone();
        for (keyword, value) in b.as_object()? {
            let value = match (keyword.as_str(), merged.get(keyword)) {
                (_, None) | ("title" | "description" | "default" | "examples", _) => value.clone(),
                (_, Some(own)) if own == value => continue,
                ("type", _) => common_type(&a, &b)?,
                ("required" | "allOf", Some(own)) => {
                    let own = own.as_array()?;
                    let known: HashSet<_> = own.iter().collect();
                    own.iter()
                        .chain(value.as_array()?.iter().filter(|item| !known.contains(item)))
                        .cloned()
                        .collect()
                }
                ("properties", Some(own)) => {
                    let mut all = own.as_object()?.clone();
                    for (key, property) in properties(&b) {
                        let merged =
                            all.get(key).and_then(|own| self.both_within(own, property, levels));
                        all.insert(key.clone(), merged.unwrap_or_else(|| property.clone()));
                    }
                    all.into()
                }
                _ => return None,
            };
            merged.insert(keyword.clone(), value);
        }
        Some(merged.into())
    }

    /// `other` put into each form of a union.
    fn distributed(
        &mut self,
        union: &Value,
        forms: &[Value],
        other: &Value,
        levels: usize,
    ) -> Option<Value> {
        let mut rest = union.clone();
        let notes = take_annotations(&mut rest);
        // Forms that only add conditions, such as "one of these keys", would be near copies.
        if rest.as_object()?.len() > 1 || !forms.iter().all(has_structure) {
            let mut other = other
                .as_object()
                .filter(|keywords| has_structure(other) && !keywords.contains_key("allOf"))?
                .clone();
            other.insert("allOf".into(), json!([union]));
            return Some(other.into());
        }
        let mut shared = other.clone();
        let notes = overlay(notes.into(), take_annotations(&mut shared));
        let mut merged = Vec::new();
        for form in forms {
            let resolved = self.document.resolve(form);
            if types(resolved).is_empty()
                || types(&shared).is_empty()
                || common_type(resolved, &shared).is_some()
            {
                merged.push(self.both_within(&shared, form, levels)?);
            }
        }
        (!merged.is_empty()).then(|| overlay(json!({ "anyOf": merged }), notes).into())
    }
}

fn common_type(a: &Value, b: &Value) -> Option<Value> {
    let (a, b) = (types(a), types(b));
    let allows = |names: &[&str], name| {
        names.contains(&name) || (name == "integer" && names.contains(&"number"))
    };
    let common: BTreeSet<_> =
        a.iter().chain(&b).copied().filter(|name| allows(&a, name) && allows(&b, name)).collect();
    if common.len() > 1 { Some(json!(common)) } else { common.first().map(|name| json!(name)) }
}

/// The last touches, once a schema's parts are together.
fn settle(schema: &mut Value) {
    if let Some(Value::Array(forms)) = schema.get_mut("anyOf") {
        forms.sort_by_key(|form| form["type"] == "null");
    }
    if !types(schema).contains(&"object") {
        return;
    }
    let others = schema
        .get("additionalProperties")
        .filter(|others| others.is_object())
        .cloned()
        .unwrap_or_else(|| json!({}));
    let named = &schema["properties"];
    let unnamed: Vec<_> =
        required(schema).filter(|key| named.get(key).is_none()).map(str::to_owned).collect();
    for key in unnamed {
        schema["properties"][key] = others.clone();
    }
    let is_exhaustive = schema["propertyNames"]["enum"].as_array().is_some_and(|keys| {
        let required: HashSet<_> = required(schema).collect();
        keys.iter().all(|key| key.as_str().is_some_and(|key| required.contains(key)))
    });
    let has_properties = properties(schema).next().is_some();

    match schema.as_object_mut() {
        Some(keywords) if is_exhaustive => {
            keywords.shift_remove("propertyNames");
            keywords.insert("additionalProperties".into(), false.into());
        }
        // To allow other keys is not to ask for them.
        Some(keywords)
            if has_properties && keywords.get("additionalProperties") == Some(&json!({})) =>
        {
            keywords.shift_remove("additionalProperties");
        }
        _ => {}
    }
}
