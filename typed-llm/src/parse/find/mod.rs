//! Finds the one answer in a reply.

mod choose;
mod plain;
mod prose;
mod scanner;

pub(super) use choose::find;
pub(super) use prose::{first_opening, is_aside, is_quiet_after, surroundings};
pub(super) use scanner::{Event, Scanner};
