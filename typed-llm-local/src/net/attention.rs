//! Attention for the new tokens of one pass.

use rayon::prelude::*;

use super::cache::{Cache, Head};
use super::kernels::{Lanes, Quantized, WIDTH};
use super::layout::Layer;
use super::{Network, math};

/// What every layer of a pass needs to know about the new tokens.
pub struct Attention<'a> {
    network: &'a Network,
    first_slot: usize,
    tokens: usize,
    mask: Vec<Lanes>,
    /// Sine and cosine, indexed by token, then frequency.
    rotations: Vec<(f32, f32)>,
}

impl<'a> Attention<'a> {
    pub fn new(network: &'a Network, cache: &Cache) -> Self {
        let fresh = &cache.slots[cache.computed..];
        let frequencies: Vec<f32> = network.config.frequencies().collect();
        let rotations = (fresh.iter())
            .flat_map(|slot| {
                frequencies.iter().map(|frequency| (slot.position as f32 * frequency).sin_cos())
            })
            .collect();
        Self {
            network,
            first_slot: cache.computed,
            tokens: fresh.len(),
            mask: cache.mask(),
            rotations,
        }
    }

    /// Caches the keys and values in `qkv`, and writes what its queries gather to `out`.
    pub fn apply(
        &self,
        layer: &Layer,
        heads: &mut [Head],
        qkv: &mut [Lanes],
        out: &mut [Quantized],
    ) {
        let config = &self.network.config;
        let size = config.head_size / WIDTH * self.tokens;
        let (queries, rest) = qkv.split_at_mut(config.heads * size);
        let (keys, values) = rest.split_at_mut(config.kv_heads * size);
        let gains =
            |which: usize| layer.qk_norm.as_ref().map(|spans| self.network.tensor(&spans[which]));

        (&mut *heads, keys.par_chunks_mut(size), values.par_chunks(size)).into_par_iter().for_each(
            |(head, keys, values)| {
                self.rotate(keys, gains(1), 1.0);
                for (index, (key, value)) in keys.iter().zip(values).enumerate() {
                    head.store(
                        self.first_slot + index % self.tokens,
                        index / self.tokens,
                        key,
                        value,
                    );
                }
            },
        );
        let scale = (config.head_size as f32).sqrt().recip();
        let work = queries.par_chunks_mut(size).zip(out.par_chunks_mut(size)).enumerate();
        work.for_each_init(Vec::new, |scores, (index, (queries, out))| {
            self.rotate(queries, gains(0), scale);
            self.gather(&heads[index / (config.heads / config.kv_heads)], queries, scores);
            math::quantize(queries, out);
        });
    }

    fn rotate(&self, head: &mut [Lanes], gains: Option<&[Lanes]>, scale: f32) {
        let config = &self.network.config;
        if let Some(gains) = gains {
            math::normalize(head, gains, config.epsilon);
        }
        let (head, half) = (head.as_flattened_mut(), config.head_size / 2);
        for (token, rotations) in self.rotations.chunks_exact(half).enumerate() {
            let at = |dimension: usize| {
                (dimension / WIDTH * self.tokens + token) * WIDTH + dimension % WIDTH
            };
            for (index, (sine, cosine)) in rotations.iter().enumerate() {
                let pair = if config.rope_interleaved {
                    [2 * index, 2 * index + 1]
                } else {
                    [index, index + half]
                };
                let [x, y] = pair.map(at);
                (head[x], head[y]) = (
                    (head[x] * cosine - head[y] * sine) * scale,
                    (head[x] * sine + head[y] * cosine) * scale,
                );
            }
        }
    }

    /// Replaces each query by the blend of values that it attends to.
    fn gather(&self, head: &Head, queries: &mut [Lanes], scores: &mut Vec<Lanes>) {
        let (tokens, kernels) = (self.tokens, self.network.kernels);
        let blocks = queries.len() / tokens;
        let pages = (self.first_slot + tokens).div_ceil(WIDTH);
        scores.clear();
        scores.resize(pages * tokens - self.mask.len(), [0.0; WIDTH]);
        scores.extend_from_slice(&self.mask);

        for (scores, tiles) in scores.chunks_exact_mut(tokens).zip(head.keys.chunks_exact(blocks)) {
            for (tile, queries) in tiles.iter().zip(queries.chunks_exact(tokens)) {
                (kernels.blend_keys)(tile, queries, scores);
            }
        }
        let divisors = math::exponentiate(scores, tokens);
        queries.fill([0.0; WIDTH]);
        for (scores, tiles) in scores.chunks_exact(tokens).zip(head.values.chunks_exact(blocks)) {
            for (tile, sums) in tiles.iter().zip(queries.chunks_exact_mut(tokens)) {
                (kernels.blend_values)(tile, scores, sums);
            }
        }
        for (sums, divisor) in queries.iter_mut().zip(divisors.iter().cycle()) {
            sums.iter_mut().for_each(|sum| *sum /= divisor);
        }
    }
}
