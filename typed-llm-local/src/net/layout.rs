//! A model's dimensions, and where they put each tensor in the packed file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::kernels::{WIDTH, WeightTile};
use crate::error::Fault;

/// What tells one Llama-family network from another.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Config {
    pub layers: usize,
    pub hidden: usize,
    pub feed_forward: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub vocabulary: usize,
    pub context: usize,
    pub epsilon: f32,
    pub rope_base: f32,
    /// What each rotary frequency is divided by. Those past the end are left alone.
    pub rope_divisors: Vec<f32>,
    /// Whether a rotation pairs neighbours, rather than the two halves of a head.
    pub rope_interleaved: bool,
    pub qkv_bias: bool,
    pub qk_norm: bool,
    pub tied_output: bool,
}

impl Config {
    /// The angle by which each pair of a head turns from one position to the next.
    pub fn frequencies(&self) -> impl Iterator<Item = f32> {
        (0..self.head_size / 2).map(|pair| {
            let frequency = self.rope_base.powf(-2.0 * pair as f32 / self.head_size as f32);
            frequency / self.rope_divisors.get(pair).unwrap_or(&1.0)
        })
    }

    pub fn check(&self) -> Result<(), Fault> {
        let widths = [self.hidden, self.feed_forward, self.head_size];
        let sane = widths.iter().chain([&self.vocabulary]).all(|size| (1..1 << 20).contains(size))
            && [self.layers, self.heads, self.kv_heads]
                .iter()
                .all(|count| (1..1 << 10).contains(count))
            && self.heads.is_multiple_of(self.kv_heads)
            && self.context > 0;
        if !sane {
            return Err(Fault::damaged("its dimensions make no sense"));
        }
        match widths.iter().find(|width| !width.is_multiple_of(WIDTH)) {
            Some(width) => Err(Fault::Unsupported(format!(
                "a width of {width}, which is no multiple of {WIDTH}"
            ))),
            None => Ok(()),
        }
    }
}

/// Bytes of the packed file, counted from its first tensor.
pub type Span = Range<usize>;

/// A tensor to pack, by its GGUF name. A vector has no rows.
pub struct Part {
    pub name: String,
    pub rows: Option<usize>,
    pub columns: usize,
}

pub struct Layer {
    pub attention_norm: Span,
    /// The three matrices lie together, and so are one.
    pub qkv: Span,
    pub qkv_bias: Option<Span>,
    pub qk_norm: Option<[Span; 2]>,
    pub attention_output: Span,
    pub feed_forward_norm: Span,
    pub gate: Span,
    pub up: Span,
    pub down: Span,
}

pub struct Layout {
    pub embedding: Span,
    pub layers: Vec<Layer>,
    pub output_norm: Span,
    pub output: Span,
    pub parts: Vec<Part>,
    pub bytes: usize,
}

impl Layout {
    pub fn new(config: &Config) -> Self {
        let Config { hidden, feed_forward, head_size, vocabulary, .. } = *config;
        let (queries, keys) = (config.heads * head_size, config.kv_heads * head_size);
        let projections = [("q", queries), ("k", keys), ("v", keys)];
        let joined = |[first, _, last]: [Span; 3]| first.start..last.end;

        let (mut parts, mut bytes) = (Vec::new(), 0);
        let mut add = |name: String, rows: Option<usize>, columns: usize| {
            let start = bytes;
            bytes += match rows {
                Some(rows) => rows.div_ceil(WIDTH) * columns / WIDTH * size_of::<WeightTile>(),
                None => columns * size_of::<f32>(),
            };
            parts.push(Part { name, rows, columns });
            start..bytes
        };

        let embedding = add("token_embd.weight".into(), Some(vocabulary), hidden);
        let layer = |index| {
            let mut add =
                |name: &str, rows, columns| add(format!("blk.{index}.{name}"), rows, columns);
            Layer {
                attention_norm: add("attn_norm.weight", None, hidden),
                qkv: joined(
                    projections
                        .map(|(x, rows)| add(&format!("attn_{x}.weight"), Some(rows), hidden)),
                ),
                qkv_bias: (config.qkv_bias).then(|| {
                    joined(projections.map(|(x, size)| add(&format!("attn_{x}.bias"), None, size)))
                }),
                qk_norm: (config.qk_norm).then(|| {
                    ["q", "k"].map(|x| add(&format!("attn_{x}_norm.weight"), None, head_size))
                }),
                attention_output: add("attn_output.weight", Some(hidden), queries),
                feed_forward_norm: add("ffn_norm.weight", None, hidden),
                gate: add("ffn_gate.weight", Some(feed_forward), hidden),
                up: add("ffn_up.weight", Some(feed_forward), hidden),
                down: add("ffn_down.weight", Some(hidden), feed_forward),
            }
        };
        let layers = (0..config.layers).map(layer).collect();
        let output_norm = add("output_norm.weight".into(), None, hidden);
        let output = if config.tied_output {
            embedding.clone()
        } else {
            add("output.weight".into(), Some(vocabulary), hidden)
        };
        Self { embedding, layers, output_norm, output, parts, bytes }
    }
}
