//! Medians, and the table that they are printed in.

use std::hint::black_box;
use std::time::{Duration, Instant};

pub fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

/// The seconds for one call, with the dropping of its result, over at least a millisecond.
fn sample<T>(work: &mut impl FnMut() -> T) -> f64 {
    let (start, mut calls) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(1) {
        let batch = calls + 1;
        (0..batch).for_each(|_| drop(black_box(work())));
        calls += batch;
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

/// The median of each. They take turns, so that a busy moment slows both.
pub fn compare<A, B>(mut ours: impl FnMut() -> A, mut peer: impl FnMut() -> B) -> [f64; 2] {
    let (start, mut samples) = (Instant::now(), [Vec::new(), Vec::new()]);
    while samples[0].len() < 3 || start.elapsed() < Duration::from_millis(150) {
        samples[0].push(sample(&mut ours));
        samples[1].push(sample(&mut peer));
    }
    samples.map(median)
}

pub fn heading(title: &str, peer: &str) {
    println!("\n{title:<44}{:>12}{peer:>12}{:>10}  target", "ours, µs", "ratio");
}

pub fn row(name: &str, [ours, peer]: [f64; 2]) {
    let ratio = peer / ours;
    let verdict = if ratio < 2.0 { "  miss" } else { "" };
    println!("{name:<44}{:>12.2}{:>12.2}{ratio:>9.2}x  2x{verdict}", ours * 1e6, peer * 1e6);
}
