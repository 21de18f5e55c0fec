//! JSON Schema, its provider dialects, and TypeScript.

mod dialect;

pub use dialect::Dialect;
