//! What the contenders share: the job, and the way it is timed.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

pub const MODEL: &str = "gpt-4o";
pub const KEY: &str = "sk-benchmark-key";

/// Which job this process does, and where its server is.
pub struct Job {
    pub name: String,
    pub base_url: String,
    /// The lines in the invoice that the server answers with.
    pub lines: usize,
    /// The tool calls before that answer.
    pub steps: usize,
    input_lines: usize,
}

impl Job {
    pub fn from_arguments() -> Self {
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let [name, origin, lines, steps, input_lines] = &arguments[..] else {
            panic!("run benches/client/run")
        };
        Self {
            name: name.clone(),
            base_url: format!("{origin}/{lines}/{steps}/v1"),
            lines: lines.parse().unwrap(),
            steps: steps.parse().unwrap(),
            input_lines: input_lines.parse().unwrap(),
        }
    }

    /// The document to extract from.
    pub fn input(&self) -> String {
        let line =
            |n| format!("{} x Steel bracket, size {n} (SKU-{n:05}) at {}.25\n", n % 9 + 1, n % 50);
        "Invoice INV-2041 to Acme Ltd, unpaid.\n".to_owned()
            + &String::from_iter((0..self.input_lines).map(line))
    }

    /// Prints this process's CPU seconds for one call of `run`, which returns the lines it got.
    pub fn time(&self, mut run: impl AsyncFnMut() -> usize) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let mut meter = Meter::start();
            while meter.wants_more() {
                assert_eq!(run().await, self.lines);
            }
        });
    }

    pub fn time_blocking(&self, mut run: impl FnMut() -> usize) {
        let mut meter = Meter::start();
        while meter.wants_more() {
            assert_eq!(run(), self.lines);
        }
    }
}

/// Times calls after the first, which connects. A first call of over a second stands alone.
struct Meter {
    since: Duration,
    started: std::time::Instant,
    calls: Option<u32>,
    warm: bool,
}

impl Meter {
    fn start() -> Self {
        Self { since: cpu(), started: std::time::Instant::now(), calls: None, warm: false }
    }

    fn wants_more(&mut self) -> bool {
        let calls = *self.calls.insert(self.calls.map_or(0, |calls| calls + 1));
        let enough = Duration::from_millis(if self.warm { 150 } else { 1000 });
        if calls > 0 && self.started.elapsed() > enough {
            println!("{}", (cpu() - self.since).as_secs_f64() / f64::from(calls));
            return false;
        }
        if calls == 1 && !self.warm {
            *self = Self { calls: Some(0), warm: true, ..Self::start() };
        }
        true
    }
}

/// User and system time, of all threads.
fn cpu() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap()
}
