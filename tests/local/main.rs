//! The embedded model, through the public interface.
#![cfg(feature = "local")]

mod answers;
mod files;
mod hub;
mod tiny;
