//! The schema of a derived type. schemars has no dialects or TypeScript, so its nearest work stands
//! in: its OpenAPI rewrites, serialised, and its JSON Schema as text for a prompt.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use typed_llm::{Dialect, LlmOutput, schema};

use crate::timing::{compare, heading, median, row};
use crate::types::{Large, Small};

/// A type's schema is built once in a process, so each first use is timed in a new one.
pub const FIRST_USE: &str = "--first-use";

const PROCESSES: usize = 31;

/// A name, then our work and the peer's.
type Case = (String, [fn(); 2]);

fn cases_of<T: LlmOutput + JsonSchema>(size: &str) -> [Case; 3] {
    let json: [fn(); 2] =
        [|| _ = black_box(schema::<T>().json()), || drop(black_box(schema_for!(T)))];
    let dialect: [fn(); 2] = [
        || _ = black_box(schema::<T>().for_dialect(Dialect::OpenAi).unwrap().raw()),
        || {
            let schema = SchemaSettings::openapi3().into_generator().into_root_schema_for::<T>();
            black_box(schema.as_value().to_string());
        },
    ];
    let text: [fn(); 2] = [
        || _ = black_box(schema::<T>().typescript()),
        || drop(black_box(schema_for!(T).as_value().to_string())),
    ];
    [("JSON", json), ("dialect", dialect), ("TypeScript", text)]
        .map(|(form, work)| (format!("{size}, {form}"), work))
}

fn cases() -> Vec<Case> {
    cases_of::<Small>("5 fields").into_iter().chain(cases_of::<Large>("20 types")).collect()
}

/// `case` counts through ours and the peer's of each case.
pub fn first_use(case: &str) {
    let case: usize = case.parse().unwrap();
    let work = cases()[case / 2].1[case % 2];
    let start = Instant::now();
    work();
    println!("{}", start.elapsed().as_secs_f64());
}

fn in_new_process(case: usize) -> f64 {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args([FIRST_USE, &case.to_string()]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

pub fn run() {
    heading("a derived type's schema, first use", "schemars");
    for (index, (name, _)) in cases().iter().enumerate() {
        let both = |_| (in_new_process(2 * index), in_new_process(2 * index + 1));
        let samples: (Vec<_>, Vec<_>) = (0..PROCESSES).map(both).unzip();
        row(name, <[_; 2]>::from(samples).map(median));
    }
    heading("later uses (schemars keeps nothing)", "schemars");
    for (name, [ours, peer]) in cases() {
        row(&name, compare(ours, peer));
    }
}
