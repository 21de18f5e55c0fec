//! Work on single values, compiled once for each vector width.

use multiversion::multiversion;

use super::kernels::{Lanes, Quantized, WIDTH};

/// Adding this rounds a small float to an integer, which is left in the low bits.
const ROUND: f32 = 12_582_912.0;

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Unlike `f32::exp`, this vectorises. It is exactly zero below -80.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let bounded = -larger(-larger(x, -80.0), -80.0);
    let shifted = bounded * std::f32::consts::LOG2_E + ROUND;
    let r = bounded - (shifted - ROUND) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    if x < -80.0 { 0.0 } else { series * power }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub fn quantize(blocks: &[Lanes], out: &mut [Quantized]) {
    for (block, out) in blocks.iter().zip(out) {
        let largest = f32::from_bits(block.iter().fold(0, |most, x| most.max(x.abs().to_bits())));
        let inverse = if largest > 1e-30 { 127.0 / largest } else { 0.0 };
        let mut values = [0i8; WIDTH];
        for (value, x) in values.iter_mut().zip(block) {
            *value = (x * inverse + ROUND).to_bits() as i8;
        }
        out.fours = bytemuck::cast(values);
        out.scale = largest / 127.0;
        out.offset = -128 * values.iter().map(|&value| i32::from(value)).sum::<i32>();
    }
}

/// RMS normalisation of vectors that are indexed by block, then token.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub fn normalize(vectors: &mut [Lanes], gains: &[Lanes], epsilon: f32) {
    let tokens = vectors.len() / gains.len();
    for token in 0..tokens {
        let mut squares = [0.0; WIDTH];
        for block in vectors[token..].iter().step_by(tokens) {
            for lane in 0..WIDTH {
                squares[lane] += block[lane] * block[lane];
            }
        }
        let scale =
            (squares.iter().sum::<f32>() / (gains.len() * WIDTH) as f32 + epsilon).sqrt().recip();
        for (block, gains) in vectors[token..].iter_mut().step_by(tokens).zip(gains) {
            for lane in 0..WIDTH {
                block[lane] *= scale * gains[lane];
            }
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub fn swiglu(gates: &[Lanes], values: &mut [Lanes]) {
    for (&gate, value) in gates.as_flattened().iter().zip(values.as_flattened_mut()) {
        *value *= gate / (1.0 + exp(-gate));
    }
}

/// Softmax without its division, on scores that are indexed by block, then token.
/// Returns the divisors, in the tokens' order.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub fn exponentiate(scores: &mut [Lanes], tokens: usize) -> Vec<f32> {
    let mut divisors = Vec::with_capacity(tokens);
    for token in 0..tokens {
        let mut peaks = [f32::NEG_INFINITY; WIDTH];
        for block in scores[token..].iter().step_by(tokens) {
            for lane in 0..WIDTH {
                peaks[lane] = larger(peaks[lane], block[lane]);
            }
        }
        let peak = peaks.into_iter().fold(f32::NEG_INFINITY, larger);
        let mut totals = [0.0; WIDTH];
        for block in scores[token..].iter_mut().step_by(tokens) {
            for lane in 0..WIDTH {
                block[lane] = exp(block[lane] - peak);
                totals[lane] += block[lane];
            }
        }
        divisors.push(totals.iter().sum());
    }
    divisors
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_close_to_the_real_one() {
        for x in (-7900..7900).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-5, "{x}");
        }
        assert_eq!(super::exp(f32::NEG_INFINITY), 0.0);
    }
}
