//! Splices new values for the bad fields into a reply, so that only those need be asked for again.

use std::collections::HashSet;

use super::{Issue, IssueKind, ParseError};
use crate::rules::{Path, Segment};

impl ParseError {
    /// The paths at fault, if new values for them alone could mend the reply.
    pub fn patchable_paths(&self) -> Option<Vec<&Path>> {
        self.edits()?;
        let mut seen = HashSet::new();
        Some(self.issues().iter().map(Issue::path).filter(|path| seen.insert(*path)).collect())
    }

    /// `reply`, which gave this error, with the JSON from `value` at each of the
    /// [`patchable_paths`](Self::patchable_paths). Parse the result again.
    pub fn patch<S: AsRef<str>>(
        &self,
        reply: &str,
        mut value: impl FnMut(&Path) -> Option<S>,
    ) -> Option<String> {
        let (mut patched, mut copied) = (String::with_capacity(reply.len()), 0);
        let mut edits = self.edits()?.into_iter().peekable();
        while let Some(issue) = edits.next() {
            let json = value(&issue.path)?;
            // Anything but one whole value could change the fields around it.
            let json =
                serde_json::from_str::<&serde_json::value::RawValue>(json.as_ref()).ok()?.get();
            if issue.kind != IssueKind::Missing {
                patched.extend([reply.get(copied..issue.span.start)?, json]);
                copied = issue.span.end;
                continue;
            }
            let Segment::Key(key) = issue.path.segments().last()? else { return None };
            let inside =
                issue.span.start + reply.get(issue.span.clone())?.chars().next()?.len_utf8();
            let is_last = reply.get(inside..)?.trim_start().starts_with('}')
                && edits.peek().is_none_or(|next| next.span != issue.span);
            let key = serde_json::to_string(key).ok()?;
            patched.extend([
                reply.get(copied..inside)?,
                &key,
                ": ",
                json,
                if is_last { "" } else { ", " },
            ]);
            copied = inside;
        }
        patched.push_str(reply.get(copied..)?);
        Some(patched)
    }

    /// One issue a path, in the reply's order, unless one lies inside a value that another replaces.
    fn edits(&self) -> Option<Vec<&Issue>> {
        if self.omitted() > 0
            || self.issues().iter().any(|issue| !issue.patchable || issue.path.is_root())
        {
            return None;
        }
        let mut edits: Vec<&Issue> = self.issues().iter().collect();
        edits.sort_by_key(|issue| (issue.span.start, issue.kind == IssueKind::Missing));
        edits.dedup_by(|a, b| a.path == b.path && a.span == b.span);
        let overlap = |pair: &[&Issue]| {
            pair[0].kind != IssueKind::Missing && pair[1].span.start < pair[0].span.end
        };
        (!edits.windows(2).any(overlap)).then_some(edits)
    }
}
