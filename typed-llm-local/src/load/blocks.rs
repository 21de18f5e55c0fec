//! The number formats that published weights come in.

use half::{bf16, f16};

use crate::net::kernels::{Quantized, WIDTH};
use crate::net::math::quantize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    F32,
    F16,
    Bf16,
    Q8,
    /// Q4_0, Q4_1, Q5_0 and Q5_1.
    Small {
        fifth_bit: bool,
        minimum: bool,
    },
    Iq4,
    Q2K,
    Q3K,
    /// Q4_K and Q5_K.
    Q4K {
        fifth_bit: bool,
    },
    Q6K,
}

impl Encoding {
    pub fn from_ggml(id: u32) -> Option<Self> {
        Some(match id {
            0 => Self::F32,
            1 => Self::F16,
            2 | 3 | 6 | 7 => Self::Small { fifth_bit: id >= 6, minimum: id % 2 == 1 },
            8 => Self::Q8,
            10 => Self::Q2K,
            11 => Self::Q3K,
            12 | 13 => Self::Q4K { fifth_bit: id == 13 },
            14 => Self::Q6K,
            20 => Self::Iq4,
            30 => Self::Bf16,
            _ => return None,
        })
    }

    /// The values in a block, and its bytes.
    fn block(self) -> (usize, usize) {
        match self {
            Self::F32 => (1, 4),
            Self::F16 | Self::Bf16 => (1, 2),
            Self::Q8 => (32, 34),
            Self::Small { fifth_bit, minimum } => {
                (32, 18 + 4 * usize::from(fifth_bit) + 2 * usize::from(minimum))
            }
            Self::Iq4 => (32, 18),
            Self::Q2K => (256, 84),
            Self::Q3K => (256, 110),
            Self::Q4K { fifth_bit } => (256, 144 + 32 * usize::from(fifth_bit)),
            Self::Q6K => (256, 210),
        }
    }

    /// The size of so many values, if they fill whole blocks.
    pub fn bytes(self, values: usize) -> Option<usize> {
        let (count, bytes) = self.block();
        (values / count).checked_mul(bytes).filter(|_| values.is_multiple_of(count))
    }

    /// Each block's scale and values in Q8_0, which itself passes through unchanged.
    pub fn q8(self, data: &[u8]) -> Vec<(f16, [i8; WIDTH])> {
        if self == Self::Q8 {
            let split = |[low, high, values @ ..]: [u8; 34]| {
                (f16::from_le_bytes([low, high]), bytemuck::cast(values))
            };
            return data.as_chunks().0.iter().copied().map(split).collect();
        }
        let floats = self.floats(data);
        let mut blocks = vec![Quantized::default(); floats.len() / WIDTH];
        quantize(floats.as_chunks().0, &mut blocks);
        blocks.iter().map(|block| (f16::from_f32(block.scale), block.values())).collect()
    }

    pub fn floats(self, data: &[u8]) -> Vec<f32> {
        match self {
            Self::F32 => {
                data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
            }
            Self::F16 => self.decode(data, |block, _| half_at(block, 0)),
            Self::Bf16 => data
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| bf16::from_le_bytes(bytes).to_f32())
                .collect(),
            Self::Q8 => {
                self.decode(data, |block, i| half_at(block, 0) * f32::from(block[2 + i] as i8))
            }
            Self::Small { fifth_bit, minimum } => {
                self.decode(data, |block, i| small(block, i, fifth_bit, minimum))
            }
            Self::Iq4 => self.decode(data, iq4),
            Self::Q2K => self.decode(data, q2_k),
            Self::Q3K => self.decode(data, q3_k),
            Self::Q4K { fifth_bit } => self.decode(data, |block, i| q4_k(block, i, fifth_bit)),
            Self::Q6K => self.decode(data, q6_k),
        }
    }

    fn decode(self, data: &[u8], value: impl Fn(&[u8], usize) -> f32) -> Vec<f32> {
        let (count, bytes) = self.block();
        let mut floats = Vec::with_capacity(data.len() / bytes * count);
        data.chunks_exact(bytes)
            .for_each(|block| floats.extend((0..count).map(|i| value(block, i))));
        floats
    }
}

fn half_at(block: &[u8], at: usize) -> f32 {
    f16::from_le_bytes([block[at], block[at + 1]]).to_f32()
}

/// Value `i` of an array of `bits`-bit values. Each `run` of bytes holds `run` values in its
/// lowest bits, then the next `run` values in the bits above those, and so on.
fn field(bytes: &[u8], bits: usize, run: usize, i: usize) -> u8 {
    let (plane, planes) = (i / run, 8 / bits);
    bytes[plane / planes * run + i % run] >> (plane % planes * bits) & ((1 << bits) - 1)
}

fn small(block: &[u8], i: usize, fifth_bit: bool, minimum: bool) -> f32 {
    let (head, low) = block.split_at(block.len() - 16);
    let high = if fifth_bit { field(&head[head.len() - 4..], 1, 1, i) } else { 0 };
    let (scale, value) = (half_at(block, 0), f32::from(field(low, 4, 16, i) | high << 4));
    if minimum {
        scale * value + half_at(block, 2)
    } else {
        scale * (value - if fifth_bit { 16.0 } else { 8.0 })
    }
}

fn iq4(block: &[u8], i: usize) -> f32 {
    const LEVELS: [i8; 16] =
        [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];
    half_at(block, 0) * f32::from(LEVELS[usize::from(field(&block[2..], 4, 16, i))])
}

fn q2_k(block: &[u8], i: usize) -> f32 {
    let (scale, minimum) = (f32::from(block[i / 16] & 15), f32::from(block[i / 16] >> 4));
    half_at(block, 80) * scale * f32::from(field(&block[16..], 2, 32, i))
        - half_at(block, 82) * minimum
}

fn q3_k(block: &[u8], i: usize) -> f32 {
    let scale = field(&block[96..], 4, 8, i / 16) | field(&block[104..], 2, 4, i / 16) << 4;
    let value = field(&block[32..], 2, 32, i) | field(block, 1, 32, i) << 2;
    half_at(block, 108) * (f32::from(scale) - 32.0) * (f32::from(value) - 4.0)
}

fn q4_k(block: &[u8], i: usize, fifth_bit: bool) -> f32 {
    let (packed, group) = (&block[4..16], i / 32);
    let (scale, minimum) = match group {
        0..4 => (packed[group] & 63, packed[group + 4] & 63),
        _ => (
            packed[group + 4] & 15 | packed[group - 4] >> 6 << 4,
            packed[group + 4] >> 4 | packed[group] >> 6 << 4,
        ),
    };
    let high = if fifth_bit { field(&block[16..], 1, 32, i) } else { 0 };
    let value = field(&block[block.len() - 128..], 4, 32, i) | high << 4;
    half_at(block, 0) * f32::from(scale) * f32::from(value) - half_at(block, 2) * f32::from(minimum)
}

fn q6_k(block: &[u8], i: usize) -> f32 {
    let value = field(block, 4, 64, i) | field(&block[128..], 2, 32, i) << 4;
    half_at(block, 208) * f32::from(block[192 + i / 16] as i8) * (f32::from(value) - 32.0)
}

#[cfg(test)]
mod tests {
    use super::Encoding;

    /// The sums are those of the `gguf` Python package's values for the same bytes.
    #[test]
    fn every_quantisation_agrees_with_the_reference() {
        let cases: [(u32, &[usize], i64); 11] = [
            (2, &[0], -1846),
            (3, &[0, 2], 3450),
            (6, &[0], -1016),
            (7, &[0, 2], 6458),
            (8, &[0], 1680),
            (10, &[80, 82], 14560),
            (11, &[108], -30709),
            (12, &[0, 2], 4238886),
            (13, &[0, 2], 9076936),
            (14, &[208], 5979185),
            (20, &[0], -14627),
        ];
        for (id, scales, expected) in cases {
            let encoding = Encoding::from_ggml(id).unwrap();
            let byte = |i: usize| ((i * i * 31 + i * 7 + id as usize) % 251) as u8;
            let mut block: Vec<_> = (0..encoding.block().1).map(byte).collect();
            for (&at, scale) in scales.iter().zip([1.0, 2.0]) {
                block[at..at + 2].copy_from_slice(&half::f16::from_f32(scale).to_le_bytes());
            }
            let values = encoding.floats(&block).into_iter().zip(1..);
            assert_eq!(
                values.map(|(value, i)| value as i64 * i).sum::<i64>(),
                expected,
                "{encoding:?}"
            );
        }
    }
}
