//! `strict_for`: counts what `Schema::for_dialect` will count, or less, so it is never wrong to refuse.

use super::place::{MAX_STEPS, Place, all_units, fields};
use super::text::{Digits, among, fail, same};
use crate::output::LlmOutput;
use crate::schema::{Dialect, Limits, Recursion, Tally};
use crate::shape::{Body, Kind, Tagging};

/// Keeps well inside the compiler's limit on const evaluation.
const MAX_VISITS: usize = 2000;
const MAX_TYPES: usize = 128;

/// Refuses a type that the dialect's strict mode would.
#[track_caller]
pub const fn strict_for<T: LlmOutput>(dialect: Dialect) {
    let (root, limits) = (Place::<T>::ROOT, dialect.limits());
    let mut census = Census {
        limits,
        tally: Tally::NONE,
        visits: 0,
        seen: [""; MAX_TYPES],
        seen_count: 0,
        ancestors: [""; MAX_STEPS + 1],
        refusal: None,
    };
    let wrapped = match root.shape.kind {
        Kind::Enum { variants, .. } => variants.len() > 1,
        kind => matches!(kind, Kind::Struct { body: Body::Tuple(_), .. }),
    };
    let around =
        Around { depth: 0, counted: true, united: false, owner: root.name(), optional_at: 0 };
    let around = if wrapped { census.open(around, 1) } else { around };
    census.visit(Some(root), around);
    if let Some((name, reason)) = census.refusal {
        fail(&[limits.provider, "'s strict mode refuses `", name, "`: it ", reason]);
    }
    if let Some(excess) = limits.excess(&census.tally) {
        let (count, limit) = (Digits::of(excess.count), Digits::of(excess.limit));
        let (what, name) = (excess.what, root.name());
        fail(&[
            limits.provider,
            "'s strict mode takes ",
            limit.text(),
            " ",
            what,
            ", and `",
            name,
            "` has ",
            count.text(),
            "; ",
            excess.advice,
        ]);
    }
}

struct Census {
    limits: &'static Limits,
    tally: Tally,
    visits: usize,
    seen: [&'static str; MAX_TYPES],
    seen_count: usize,
    /// The name of the type at each step of the current route.
    ancestors: [&'static str; MAX_STEPS + 1],
    /// A type, and what it does that no count excuses.
    refusal: Option<(&'static str, &'static str)>,
}

/// What surrounds a value.
#[derive(Clone, Copy)]
struct Around {
    /// How many objects.
    depth: usize,
    /// Whether the schema spells it out here, and not through a second `$ref`.
    counted: bool,
    /// Whether a union here would be part of one already counted, or its `null` is dropped.
    united: bool,
    owner: &'static str,
    /// The step at which the route last took a field that is not required.
    optional_at: usize,
}

impl Census {
    /// Counts an object, and gives what surrounds its values.
    const fn open(&mut self, around: Around, properties: usize) -> Around {
        let depth = around.depth + 1;
        if depth > self.tally.depth {
            self.tally.depth = depth;
        }
        self.tally.properties += around.counted as usize * properties;
        Around { depth, united: false, ..around }
    }

    const fn visit<T: LlmOutput>(&mut self, place: Option<Place<T>>, mut around: Around) {
        self.visits += 1;
        let (Some(place), None, ..MAX_VISITS) = (place, self.refusal, self.visits) else { return };
        let name = place.name();
        self.ancestors[place.steps] = name;
        if !name.is_empty() {
            if self.recurs(place, around) {
                return;
            }
            around.owner = name;
            around.counted &=
                self.seen_count < MAX_TYPES && !among(name, self.seen.split_at(self.seen_count).0);
            if around.counted {
                self.seen[self.seen_count] = name;
                self.seen_count += 1;
            }
        }
        match place.shape.kind {
            Kind::Any if self.limits.closed => {
                self.refusal = Some((around.owner, Limits::HOLDS_ANY))
            }
            Kind::Optional(_) => {
                self.tally.unions += !around.united as usize;
                self.visit(place.part(0), Around { united: true, ..around });
            }
            Kind::List { .. } => self.visit(place.items(), Around { united: false, ..around }),
            Kind::Map { .. } => {
                let entry = self.open(around, 2);
                self.visit(place.items(), entry);
            }
            Kind::Struct { body, tag } => self.visit_body(place, body, 0, tag.is_some(), around),
            Kind::Enum { tagging: Tagging::External, variants } if all_units(variants) => {
                self.tally.enum_values +=
                    (around.counted && variants.len() > 1) as usize * variants.len();
            }
            Kind::Enum { tagging, variants } => {
                self.tally.unions += (variants.len() > 1
                    && (!around.united || around.optional_at + 1 == place.steps))
                    as usize;
                let (mut index, mut first) = (0, 0);
                while index < variants.len() {
                    let body = variants[index].body;
                    let has_body = !matches!(body, Body::Unit);
                    let inside = match tagging {
                        Tagging::External if has_body => self.open(around, 1),
                        Tagging::Adjacent { .. } => self.open(around, 1 + has_body as usize),
                        _ => Around { united: true, ..around },
                    };
                    self.visit_body(
                        place,
                        body,
                        first,
                        matches!(tagging, Tagging::Internal { .. }),
                        inside,
                    );
                    (index, first) = (index + 1, first + fields(body).len());
                }
            }
            _ => {}
        }
    }

    const fn visit_body<T: LlmOutput>(
        &mut self,
        place: Place<T>,
        body: Body,
        first: usize,
        tagged: bool,
        around: Around,
    ) {
        let (fields, mut index) = (fields(body), 0);
        let is_object = tagged || matches!(body, Body::Named { .. } | Body::Tuple(_));
        let inside = if is_object { self.open(around, tagged as usize) } else { around };
        while index < fields.len() {
            let (field, part) = (&fields[index], place.part(first + index));
            index += 1;
            let Some(part) = part else { continue };
            if field.flatten || matches!(body, Body::Newtype(_)) {
                let is_map = matches!(part.present().shape.kind, Kind::Map { .. });
                if is_object && is_map && self.limits.closed {
                    self.refusal = Some((around.owner, Limits::MIXES_KEYS));
                }
                self.visit(Some(part), Around { united: around.united || is_object, ..around });
                continue;
            }
            let optional = !field.name.is_empty()
                && (field.has_default || matches!(part.shape.kind, Kind::Optional(_)));
            let united = optional && matches!(part.shape.kind, Kind::Optional(_));
            self.tally.properties += around.counted as usize;
            self.tally.optionals += optional as usize;
            self.visit(
                Some(part),
                Around {
                    united,
                    optional_at: if optional { part.steps } else { around.optional_at },
                    ..inside
                },
            );
        }
    }

    /// Whether the type is one of its own ancestors. Types cannot be compared here, and
    /// two may have one name; but only a type's own route back to itself can be taken again and again.
    const fn recurs<T: LlmOutput>(&mut self, place: Place<T>, around: Around) -> bool {
        let (name, mut start) = (place.name(), 0);
        while start < place.steps {
            if same(self.ancestors[start], name) && repeats(place, start) {
                let refused = match self.limits.recursion {
                    Recursion::Refused => true,
                    Recursion::ThroughOptionals => around.optional_at <= start,
                    Recursion::Allowed => false,
                };
                if refused {
                    self.refusal = Some((name, self.limits.recursion.reason()));
                }
                return true;
            }
            start += 1;
        }
        false
    }
}

/// Whether the route from step `start` to here, taken twice more, comes to this name each time.
const fn repeats<T: LlmOutput>(place: Place<T>, start: usize) -> bool {
    let (mut here, mut taken, length) = (place, 0, place.steps - start);
    while taken < 2 * length {
        let Some(next) = here.part(place.route[start + taken % length]) else { return false };
        (here, taken) = (next, taken + 1);
        if taken % length == 0 && !same(here.name(), place.name()) {
            return false;
        }
    }
    true
}
