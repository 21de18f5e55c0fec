//! Goes into a flattened struct, for one member of the object around it.

use super::{Role, Scene, Target, Walk};
use crate::output::Seed;
use crate::parse::plan::{Form, Id, MAX_HOPS, Plan};
use crate::parse::stream::fill::slot_at;
use crate::rules::Segment;

impl Walk {
    /// If the key is a flattened struct's, starts that struct and extends the route to it.
    pub(super) fn enter_flattened(&mut self, scene: &mut Scene<'_>, key: &str) -> Option<Target> {
        let Role::Parts(id) = self.frames.last()?.role else { return None };
        let (through, target) = owner(scene.plan, id, key)?;
        // Only the whole object shows whether such a struct is valid.
        self.is_rough = true;
        for field in through {
            self.route.push(field);
            if slot_at(scene.root, &self.route).is_some_and(|slot| slot.latest().is_none()) {
                self.put(scene, "", Seed::Variant(0));
            }
        }
        Some(target)
    }
}

/// The flattened fields that lead from the record `id` to the field named `key`, and that field.
fn owner(plan: &Plan, mut id: Id, key: &str) -> Option<(Vec<usize>, Target)> {
    let mut through = Vec::new();
    while through.len() < MAX_HOPS {
        let Form::Record(record) = &plan[id] else { return None };
        if through.is_empty() && !record.fields.iter().any(|field| field.flatten) {
            return None;
        }
        if let Some(index) = record.names.find(key).index() {
            let field = &record.fields[index];
            let part = Target::part(index, field.form, Segment::Key(field.name.clone()));
            let target = Target { is_flattened: true, ..part };
            return (!through.is_empty()).then_some((through, target));
        }
        let mut fields = record.fields.iter().enumerate();
        let (index, field) =
            fields.find(|(_, field)| field.flatten && plan.names_key(field.form, key))?;
        through.push(index);
        id = field.form;
        while let Form::Optional(inner) | Form::Checked(inner, _) = plan[id] {
            id = inner;
        }
    }
    None
}
