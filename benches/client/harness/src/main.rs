//! Serves the replies, runs each contender as a process of its own, and prints the comparison.

mod server;

use std::process::Command;

const ROUNDS: usize = 9;

struct Case {
    title: &'static str,
    lines: usize,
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
    Case { title: "small extraction", lines: 5, steps: 0, contenders: EXTRACT, target: Some(0.5) },
    Case {
        title: "medium extraction",
        lines: 50,
        steps: 0,
        contenders: EXTRACT,
        target: Some(0.5),
    },
    Case {
        title: "large extraction",
        lines: 570,
        steps: 0,
        contenders: EXTRACT,
        target: Some(0.5),
    },
    Case { title: "blocking", lines: 5, steps: 0, contenders: BLOCKING, target: Some(0.5) },
    Case {
        title: "streamed with partials",
        lines: 570,
        steps: 0,
        contenders: STREAM,
        target: Some(0.1),
    },
    Case {
        title: "streamed 50 KB, rig without partials",
        lines: 570,
        steps: 0,
        contenders: NO_PARTIALS,
        target: None,
    },
    Case {
        title: "streamed 500 KB, rig without partials",
        lines: 5700,
        steps: 0,
        contenders: NO_PARTIALS,
        target: None,
    },
    Case { title: "a tool step", lines: 1, steps: 2, contenders: TOOLS, target: Some(0.5) },
    Case { title: "a tool step", lines: 1, steps: 200, contenders: TOOLS, target: Some(0.5) },
];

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
    let arguments = [job, origin, &case.lines.to_string(), &case.steps.to_string()];
    let output = Command::new(path).args(arguments).env("NO_PROXY", "*").output().unwrap();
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
