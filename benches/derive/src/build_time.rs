//! Times the build of a crate of 200 types, whose dependencies are already built.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::generate::{Derives, source};

const ROUNDS: usize = 3;

pub fn compare(label: &str, used: bool, arguments: &[&str]) -> Result<()> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("target");
    std::fs::create_dir_all(&directory)?;
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        for (derives, best) in
            [Derives::Ours, Derives::Two, Derives::Three].into_iter().zip(&mut best)
        {
            let file = directory.join(format!("{derives:?}.rs"));
            std::fs::write(&file, source(derives, used))?;
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["rustc", "--quiet", "-p", "subject"]).args(arguments);
            let start = Instant::now();
            let status = cargo.env("GENERATED", &file).env("CARGO_INCREMENTAL", "0").status()?;
            ensure!(status.success(), "{} does not build", file.display());
            // The first build of all includes the dependencies, and is not the best.
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    let [ours, two, three] = best;
    println!("{label}: LlmOutput {ours:.2} s");
    println!(
        "  Deserialize + JsonSchema            {two:6.2} s  ratio {:.2} (target 1.00)",
        ours / two
    );
    println!(
        "  Deserialize + JsonSchema + Validate {three:6.2} s  ratio {:.2} (target 0.50)",
        ours / three
    );
    Ok(())
}
