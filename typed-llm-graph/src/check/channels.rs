//! Merges the fields of all views into channels, by name.

use std::collections::HashMap;

use crate::plan::Access;
use crate::problem::{Named, Problem};
use crate::state::Field;

/// Where a view is used.
#[derive(Clone, Copy)]
pub(super) enum User<'a> {
    Graph,
    Node(&'a str),
}

#[derive(Default)]
pub(super) struct Channels {
    pub merged: Vec<Field>,
    /// For each channel, who declared its type, its reducer and its default.
    origins: Vec<[String; 3]>,
    positions: HashMap<&'static str, usize>,
}

impl Channels {
    pub fn add(
        &mut self,
        view: Vec<Field>,
        user: User,
        problems: &mut Vec<Problem>,
    ) -> Vec<Access> {
        let access = |field: Field| Access {
            optional: field.optional,
            channel: self.merge(field, user, problems),
        };
        view.into_iter().map(access).collect()
    }

    fn merge(&mut self, new: Field, user: User, problems: &mut Vec<Problem>) -> usize {
        let (field, view) = (new.name, new.view);
        let origin = || match user {
            User::Graph => format!("`{view}`"),
            User::Node(node) => format!("`{view}` (at {})", Named(node)),
        };
        let Some(&position) = self.positions.get(field) else {
            self.positions.insert(field, self.merged.len());
            self.origins.push([origin(), origin(), origin()]);
            self.merged.push(new);
            return self.merged.len() - 1;
        };
        let known = &mut self.merged[position];
        let [type_origin, reducer_origin, default_origin] = &mut self.origins[position];
        let both = |old: &str, old_origin: &str, new: &str| {
            (format!("`{old}` in {old_origin}"), format!("`{new}` in {}", origin()))
        };

        if known.type_id != new.type_id {
            let (first, second) = both(known.type_name, type_origin, new.type_name);
            problems.push(Problem::TwoTypes { field, first, second });
            return position;
        }
        known.show = known.show.or(new.show);
        match (&known.reducer, new.reducer) {
            (Some(old), Some(new)) if old.id != new.id => {
                let (first, second) = both(old.name, reducer_origin, new.name);
                problems.push(Problem::TwoReducers { field, first, second });
            }
            (None, Some(new)) => (known.reducer, *reducer_origin) = (Some(new), origin()),
            _ => {}
        }
        if let Some(new) = new.initial {
            match (known.initial.as_ref().and_then(|old| old.source), new.source) {
                (Some(old), Some(new)) if old != new => {
                    let (first, second) = both(old, default_origin, new);
                    problems.push(Problem::TwoDefaults { field, first, second });
                }
                (Some(_), _) => {}
                (None, _) => (known.initial, *default_origin) = (Some(new), origin()),
            }
        }
        position
    }
}
