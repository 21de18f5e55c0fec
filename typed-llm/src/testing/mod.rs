//! Models for tests: one that follows a script, and one that replays recorded exchanges.

mod scripted;

pub use scripted::ScriptedModel;
