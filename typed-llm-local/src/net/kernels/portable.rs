//! Plain Rust, shaped so that the compiler can vectorise it.

use half::f16;

use super::{CacheTile, Kernels, Lanes, Quantized, WIDTH, WeightTile};

pub const KERNELS: Kernels =
    Kernels { multiply, blend_keys: blend, blend_values: blend, cheap_tokens: 2 };

fn multiply(band: &[WeightTile], vectors: &[Quantized], sums: &mut [Lanes]) {
    for (tile, vectors) in band.iter().zip(vectors.chunks_exact(sums.len())) {
        let scales = tile.scales.map(|bits| f16::from_bits(bits).to_f32());
        for (vector, sums) in vectors.iter().zip(&mut *sums) {
            let mut dots = [0i32; WIDTH];
            for (rows, four) in tile.values.iter().zip(vector.values().as_chunks::<4>().0) {
                for (dot, row) in dots.iter_mut().zip(rows) {
                    *dot += row
                        .iter()
                        .zip(four)
                        .map(|(&w, &v)| i32::from(w) * i32::from(v))
                        .sum::<i32>();
                }
            }
            for row in 0..WIDTH {
                sums[row] += dots[row] as f32 * (scales[row] * vector.scale);
            }
        }
    }
}

fn blend(tile: &impl CacheTile, weights: &[Lanes], sums: &mut [Lanes]) {
    let rows: [Lanes; WIDTH] = std::array::from_fn(|row| tile.row(row));
    for (weights, sums) in weights.iter().zip(sums) {
        let mut total = *sums;
        for (weight, row) in weights.iter().zip(&rows) {
            for (total, value) in total.iter_mut().zip(row) {
                *total += weight * value;
            }
        }
        *sums = total;
    }
}
