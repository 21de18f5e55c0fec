//! JSON Schemas that are known only at run time.

mod clean;
mod exports;
#[path = "../support/generate.rs"]
mod generate;
mod hand_written;
mod refusals;
#[path = "../support/strict.rs"]
mod strict;
