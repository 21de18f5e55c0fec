//! String fields narrowed to values that are known only at run time.

use std::collections::HashSet;

use super::names::Names;
use super::plan::{Form, Id, Plan, Tagging};
use super::{Issue, IssueKind, ParseError};
use crate::rules::{Path, Segment};

#[derive(Debug)]
pub(super) struct Choices {
    /// The path, less its list positions.
    keys: Vec<String>,
    names: Names,
}

fn keys(path: &Path) -> impl Iterator<Item = &String> {
    path.segments()
        .iter()
        .filter_map(|segment| if let Segment::Key(key) = segment { Some(key) } else { None })
}

impl Choices {
    pub fn new(path: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut seen = HashSet::new();
        let values =
            values.into_iter().map(Into::into).filter(|value: &String| seen.insert(value.clone()));
        Self { keys: keys(&path.into()).cloned().collect(), names: Names::new(values.zip(0..)) }
    }

    /// The choices, if they are for `path`.
    pub fn at(&self, path: &Path) -> Option<&Names> {
        keys(path).eq(&self.keys).then_some(&self.names)
    }

    /// Refuses a path that leads to no string, since it would narrow nothing.
    pub fn check(&self, plan: &Plan, variant: Option<usize>) -> Result<(), ParseError> {
        // A variant's tool need not have the field: another variant's may.
        if variant.is_some() || leads_to_text(plan, plan.root, &self.keys, &mut HashSet::new()) {
            return Ok(());
        }
        let message = format!(
            "choices were given for `{}`, which is no string field of the type",
            self.keys.join(".")
        );
        Err(Issue::of_reply(IssueKind::Rejected, message, "", 0..0).into())
    }
}

fn leads_to_text(plan: &Plan, id: Id, keys: &[String], tried: &mut HashSet<(Id, usize)>) -> bool {
    if !tried.insert((id, keys.len())) {
        return false;
    }
    let mut through = |key: Option<&str>, id| match key {
        None => leads_to_text(plan, id, keys, tried),
        Some(key) => {
            keys.first().is_some_and(|first| first == key)
                && leads_to_text(plan, id, &keys[1..], tried)
        }
    };
    match plan.core(id) {
        Form::Text { .. } => keys.is_empty(),
        Form::List { item, .. } => through(None, *item),
        Form::Tuple(items) => items.iter().any(|&item| through(None, item)),
        Form::Map { value, .. } => keys.first().is_some_and(|key| through(Some(key), *value)),
        Form::Record(record) => record
            .fields
            .iter()
            .any(|field| through((!field.flatten).then_some(&field.name), field.form)),
        Form::Union(union) => union.variants.iter().any(|variant| {
            let key = match &union.tagging {
                Tagging::External => Some(&*variant.name),
                Tagging::Adjacent { content, .. } => Some(content.name(0)),
                Tagging::Internal { .. } | Tagging::Untagged => None,
            };
            variant.body.is_some_and(|body| through(key, body))
        }),
        _ => false,
    }
}
