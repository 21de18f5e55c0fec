//! Schemas of derived types: the canonical one, its dialects, its tools and its TypeScript.

mod agreement;
mod canonical;
mod dialects;
#[path = "../support/generate.rs"]
mod generate;
#[path = "../support/strict.rs"]
mod strict;
mod tools;
mod typescript;
mod zoo;
