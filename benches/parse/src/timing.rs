//! Times rivals in turns, so that a drifting machine slows them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 9;
const ROUND: Duration = Duration::from_millis(3);

/// A job over a list of replies.
pub type Job<'a> = &'a dyn Fn(&str);

/// Each job's median seconds for one of its replies, dropping the result included.
pub fn race<const N: usize>(jobs: [(Job<'_>, &[String]); N]) -> [f64; N] {
    let time = |(job, replies): (Job<'_>, &[String]), repeats: u32| {
        let start = Instant::now();
        for _ in 0..repeats {
            replies.iter().for_each(|reply| job(black_box(reply)));
        }
        start.elapsed().as_secs_f64() / f64::from(repeats)
    };
    let warm = jobs.map(|job| time(job, 1));
    let rounds = if warm.iter().sum::<f64>() > 0.5 { 3 } else { ROUNDS };
    let mut samples = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (index, job) in jobs.into_iter().enumerate() {
            let repeats = (ROUND.as_secs_f64() / warm[index]).ceil() as u32;
            samples[index].push(time(job, repeats) / job.1.len() as f64);
        }
    }
    samples.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn summary(ratios: &[f64]) -> String {
    let (least, most) = ratios
        .iter()
        .fold((f64::MAX, 0.0f64), |(least, most), &ratio| (least.min(ratio), most.max(ratio)));
    format!(
        "geometric mean {:.2}x, from {least:.2}x to {most:.2}x over {} cases",
        geometric_mean(ratios),
        ratios.len()
    )
}

pub fn show(seconds: f64) -> String {
    format!("{:.1?}", Duration::from_secs_f64(seconds))
}
