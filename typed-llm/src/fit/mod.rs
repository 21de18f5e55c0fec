//! What the derive evaluates at compile time: whether attributes fit the types that they are on.
//!
//! Each check is a `const fn` that panics with advice, which the compiler shows at the attribute.

mod constraints;
mod literal;
mod merging;
mod place;
mod strict;
mod text;

pub use constraints::{Constraint, bound, constraint_fits, half_open};
pub use literal::{Literal, literal_fits, variant_example_fits, zero_fits};
pub use merging::{merges, takes_any_key};
pub use strict::strict_for;

pub use crate::schema::Dialect;
