//! Batches, the resumable example's files, and comparisons.

mod batch;
mod comparison;
mod resume;
#[path = "../support/server.rs"]
mod server;
