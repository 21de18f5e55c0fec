//! The scripted model, and recording and replay.

#[path = "../support/server.rs"]
mod server;

mod replay;
mod scripted;
mod stored;
