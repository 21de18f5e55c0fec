//! The parser, whole and streamed.

mod cases;
mod details;
mod formats;
mod limits;
mod numbers;
#[path = "../support/shared.rs"]
mod shared;
mod stream;
mod strings;
mod types;
