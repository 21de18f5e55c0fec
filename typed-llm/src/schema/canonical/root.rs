//! What a type is called, and whether it can be offered as several tools.

use crate::schema::Union;
use crate::schema::names::without_modules;
use crate::shape::{Body, Kind, Name, Shape, Tagging};

pub(super) fn title(name: Name) -> String {
    let rust = without_modules((name.rust)());
    format!("{}{}", name.text, rust.find('<').map_or("", |arguments| &rust[arguments..]))
}

pub(super) fn root_title(shape: &Shape) -> String {
    match (shape.name, shape.kind) {
        (Some(name), _) => title(name),
        (_, Kind::Optional(inner)) => root_title(inner()),
        (_, Kind::List { item, .. }) => {
            item().name.map_or_else(String::new, |name| format!("{} list", title(name)))
        }
        _ => String::new(),
    }
}

pub(super) fn union(mut shape: &'static Shape) -> Option<Union> {
    let mut optional = false;
    // A newtype can hold itself, in an `Option`.
    for _ in 0..16 {
        shape = match shape.kind {
            Kind::Optional(inner) => {
                optional = true;
                inner()
            }
            Kind::Struct { body: Body::Newtype(field), .. } => (field.shape)(),
            Kind::Enum { tagging, variants } => {
                let titles = variants.iter().map(|variant| variant.name.to_owned()).collect();
                let has_body: Vec<_> =
                    variants.iter().map(|variant| !matches!(variant.body, Body::Unit)).collect();
                // There the `Option` and a unit variant would share one `null`.
                let is_distinct =
                    !(optional && tagging == Tagging::Untagged && has_body.contains(&false));
                let splits = has_body.contains(&true) && variants.len() > 1 && is_distinct;
                return splits.then_some(Union { tagging, titles, has_body, optional });
            }
            _ => return None,
        };
    }
    None
}
