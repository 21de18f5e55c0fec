//! The two loops that take nearly all of the time, for each instruction set, chosen at run time.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::{Pod, Zeroable};
use half::f16;

/// Every vector and matrix is cut into blocks of this many values.
pub const WIDTH: usize = 32;

/// One block of a vector.
pub type Lanes = [f32; WIDTH];

/// A square of a weight matrix in Q8_0, ordered so that one load serves many rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct WeightTile {
    /// The bits of each row's half-precision scale.
    scales: [u16; WIDTH],
    /// Indexed by group of four columns, then row, then column.
    values: [[[i8; 4]; WIDTH]; WIDTH / 4],
}

impl WeightTile {
    pub fn set_row(&mut self, row: usize, scale: f16, values: &[i8; WIDTH]) {
        self.scales[row] = scale.to_bits();
        for (group, four) in self.values.iter_mut().zip(values.as_chunks().0) {
            group[row] = *four;
        }
    }

    pub fn row(&self, row: usize) -> Lanes {
        let scale = f16::from_bits(self.scales[row]).to_f32();
        std::array::from_fn(|column| scale * f32::from(self.values[column / 4][row][column % 4]))
    }
}

/// One block of a vector in eight bits.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Quantized {
    /// Four values to a word, as the kernels load them.
    pub fours: [i32; WIDTH / 4],
    pub scale: f32,
    /// Cancels the 128 that VNNI needs added to each weight.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub offset: i32,
}

impl Quantized {
    pub fn values(&self) -> [i8; WIDTH] {
        bytemuck::cast(self.fours)
    }
}

/// A square of the cache. `row` is inlined, so that each kernel has it in its own instructions.
pub trait CacheTile {
    fn row(&self, row: usize) -> Lanes;
}

/// A square of cached keys in bfloat16. A word holds lanes `i` and `i + 16`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct KeyTile([[u32; WIDTH / 2]; WIDTH]);

impl KeyTile {
    const HIGH: u32 = 0xffff_0000;

    pub fn get(&self, row: usize, lane: usize) -> f32 {
        let word = self.0[row][lane % 16];
        f32::from_bits(if lane < 16 { word << 16 } else { word & Self::HIGH })
    }

    pub fn set(&mut self, row: usize, lane: usize, value: f32) {
        let rounded = value.to_bits().wrapping_add(0x8000) & Self::HIGH;
        let word = &mut self.0[row][lane % 16];
        *word = if lane < 16 {
            *word & Self::HIGH | rounded >> 16
        } else {
            *word & !Self::HIGH | rounded
        };
    }
}

impl CacheTile for KeyTile {
    #[inline(always)]
    fn row(&self, row: usize) -> Lanes {
        let mut lanes = [0.0; WIDTH];
        for (lane, word) in self.0[row].iter().enumerate() {
            lanes[lane] = f32::from_bits(word << 16);
            lanes[lane + 16] = f32::from_bits(word & Self::HIGH);
        }
        lanes
    }
}

/// A square of cached values in Q8_0. They are only averaged, and so bear rounding better than keys.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct ValueTile {
    pub scales: [f32; WIDTH],
    pub rows: [[i8; WIDTH]; WIDTH],
}

impl CacheTile for ValueTile {
    #[inline(always)]
    fn row(&self, row: usize) -> Lanes {
        let mut lanes = [0.0; WIDTH];
        for (lane, &value) in lanes.iter_mut().zip(&self.rows[row]) {
            *lane = f32::from(value) * self.scales[row];
        }
        lanes
    }
}

/// Adds to each token's sums the tile's rows, weighted by that token's weights.
type Blend<Tile> = fn(tile: &Tile, weights: &[Lanes], sums: &mut [Lanes]);

/// The loops for one instruction set.
#[derive(Clone, Copy)]
pub struct Kernels {
    /// Adds a band of `WIDTH` matrix rows times each token's vector to that token's sums.
    /// The vectors are indexed by block, then token.
    pub multiply: fn(band: &[WeightTile], vectors: &[Quantized], sums: &mut [Lanes]),
    pub blend_keys: Blend<KeyTile>,
    pub blend_values: Blend<ValueTile>,
    /// About how many tokens can be computed in the time that it takes to read the weights.
    pub cheap_tokens: usize,
}

impl Kernels {
    pub fn fastest() -> Self {
        Self::supported().next().unwrap_or(portable::KERNELS)
    }

    fn supported() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        return x86::supported();
        #[cfg(not(target_arch = "x86_64"))]
        std::iter::empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::math::quantize;

    fn random(rng: &mut fastrand::Rng) -> Lanes {
        std::array::from_fn(|_| rng.f32() * 2.0 - 1.0)
    }

    fn each_case(check: impl Fn(Kernels, usize, &mut fastrand::Rng)) {
        for kernels in Kernels::supported().chain([portable::KERNELS]) {
            for tokens in 1..20 {
                check(kernels, tokens, &mut fastrand::Rng::with_seed(tokens as u64));
            }
        }
    }

    #[test]
    fn every_multiply_agrees_with_the_definition() {
        each_case(|kernels, tokens, rng| {
            let mut band = [WeightTile::zeroed(); 3];
            for tile in &mut band {
                for row in 0..WIDTH {
                    tile.set_row(
                        row,
                        f16::from_f32(rng.f32()),
                        &std::array::from_fn(|_| rng.i8(..)),
                    );
                }
            }
            let floats: Vec<_> = (0..3 * tokens).map(|_| random(rng)).collect();
            let mut vectors = vec![Quantized::default(); floats.len()];
            quantize(&floats, &mut vectors);
            let mut sums = vec![[1.0; WIDTH]; tokens];
            (kernels.multiply)(&band, &vectors, &mut sums);
            for (token, row) in
                (0..tokens).flat_map(|token| (0..WIDTH).map(move |row| (token, row)))
            {
                let mut expected = 1.0;
                for (block, tile) in band.iter().enumerate() {
                    let vector = &vectors[block * tokens + token];
                    let pairs = tile.row(row).into_iter().zip(vector.values());
                    expected += pairs.map(|(w, v)| w * f32::from(v) * vector.scale).sum::<f32>();
                }
                assert!(
                    (sums[token][row] - expected).abs() < 0.01,
                    "token {token} of {tokens}, row {row}"
                );
            }
        });
    }

    #[test]
    fn every_blend_agrees_with_the_definition() {
        each_case(|kernels, tokens, rng| {
            let rows: [Lanes; WIDTH] = std::array::from_fn(|_| random(rng));
            let (mut keys, mut values) = (KeyTile::zeroed(), ValueTile::zeroed());
            let mut quantized = [Quantized::default(); WIDTH];
            quantize(&rows, &mut quantized);
            for (row, lanes) in rows.iter().enumerate() {
                lanes.iter().enumerate().for_each(|(lane, &value)| keys.set(row, lane, value));
                values.scales[row] = quantized[row].scale;
                values.rows[row] = quantized[row].values();
            }
            let weights: Vec<_> = (0..tokens).map(|_| random(rng)).collect();
            let mut sums = vec![[1.0; WIDTH]; 2 * tokens];
            (kernels.blend_keys)(&keys, &weights, &mut sums[..tokens]);
            (kernels.blend_values)(&values, &weights, &mut sums[tokens..]);
            for (weights, sums) in weights.iter().cycle().zip(&sums) {
                for lane in 0..WIDTH {
                    let expected =
                        1.0 + (0..WIDTH).map(|row| weights[row] * rows[row][lane]).sum::<f32>();
                    assert!(
                        (sums[lane] - expected).abs() < 0.04,
                        "lane {lane} with {tokens} tokens"
                    );
                }
            }
        });
    }
}
