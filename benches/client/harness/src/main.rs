//! Serves the replies, runs each contender as a process of its own, and prints the comparison.

mod server;

use std::process::Command;

const ROUNDS: usize = 9;

struct Case {
    title: &'static str,
    lines: usize,
    input_lines: usize,
    steps: usize,
    /// Each is a program and its job. Ours comes first.
    contenders: &'static [(&'static str, &'static str)],
    target: Option<f64>,
}

const EXTRACT: &[(&str, &str)] = &[
    ("ours", "extract"),
    ("rstructor", "extract"),
    ("rig", "extract"),
    ("rig", "extractor"),
    ("rstructor", "bare-reqwest"),
];
const BLOCKING: &[(&str, &str)] =
    &[("ours", "blocking"), ("rstructor", "extract"), ("rig", "extract")];
const STREAM: &[(&str, &str)] = &[("ours", "stream"), ("rstructor", "stream"), ("rig", "stream")];
const NO_PARTIALS: &[(&str, &str)] = &[("ours", "stream"), ("rig", "stream-text")];
const TOOLS: &[(&str, &str)] = &[("ours", "tools"), ("rig", "tools")];

const CASES: &[Case] = &[
    case("small extraction", 5, EXTRACT),
    case("medium extraction", 50, EXTRACT),
    case("large extraction", 570, EXTRACT),
    case("ten times that extraction", 5700, EXTRACT),
    Case { input_lines: 2000, ..case("small extraction from a long input", 5, EXTRACT) },
    case("small, blocking", 5, BLOCKING),
    case("large, blocking", 570, BLOCKING),
    case("small, streamed with partials", 5, STREAM),
    Case { target: Some(0.1), ..case("large, streamed with partials", 570, STREAM) },
    Case { target: None, ..case("large, streamed, rig without partials", 570, NO_PARTIALS) },
    Case { target: None, ..case("ten times that stream", 5700, NO_PARTIALS) },
    Case { steps: 2, ..case("a tool step", 1, TOOLS) },
    Case { steps: 200, ..case("a tool step", 1, TOOLS) },
];

const fn case(
    title: &'static str,
    lines: usize,
    contenders: &'static [(&'static str, &'static str)],
) -> Case {
    Case { title, lines, input_lines: lines, steps: 0, contenders, target: Some(0.5) }
}

fn main() {
    let only = std::env::args().nth(1).unwrap_or_default();
    let origin = server::start();
    for case in CASES.iter().filter(|case| case.title.contains(&only)) {
        let mut samples = vec![Vec::new(); case.contenders.len()];
        for _ in 0..ROUNDS {
            for (samples, (program, job)) in samples.iter_mut().zip(case.contenders) {
                // A run of seconds is steady enough alone.
                if samples.first().is_none_or(|seconds| *seconds < 1.0) {
                    samples.push(cpu_seconds(program, job, &origin, case));
                }
            }
        }
        report(case, samples);
    }
}

fn cpu_seconds(program: &str, job: &str, origin: &str, case: &Case) -> f64 {
    let path = std::env::current_exe().unwrap().with_file_name(format!("with-{program}"));
    let counts = [case.lines, case.steps, case.input_lines].map(|count| count.to_string());
    let output =
        Command::new(path).args([job, origin]).args(counts).env("NO_PROXY", "*").output().unwrap();
    assert!(
        output.status.success(),
        "{program} {job}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

fn report(case: &Case, samples: Vec<Vec<f64>>) {
    let target =
        case.target.map(|target| format!(" (target: at most {target})")).unwrap_or_default();
    let size = server::invoice(case.lines).len();
    println!("\n{}, {size}-byte answer, {} tool steps{target}", case.title, case.steps);
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2] * 1e6 / (case.steps + 1) as f64
    };
    let medians: Vec<f64> = samples.into_iter().map(median).collect();
    for ((program, job), micros) in case.contenders.iter().zip(&medians) {
        let name =
            if job.starts_with("bare") { job.to_string() } else { format!("{program} {job}") };
        println!("  {name:<20} {micros:>12.1} µs CPU   ours/this {:.4}", medians[0] / micros);
    }
}
