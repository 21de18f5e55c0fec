//! The forward pass of a Llama-family network.
//!
//! One token's pass is bound by reading the weights, so a pass takes a whole tree of tokens and
//! reads each weight once. Activations are indexed by block, then token: the order in which the
//! kernels both read and write them.

mod attention;
mod cache;
pub mod kernels;
pub mod layout;
pub mod math;

use std::sync::LazyLock;

use bytemuck::Pod;
use memmap2::Mmap;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::attention::Attention;
pub use self::cache::Cache;
use self::kernels::{Kernels, Lanes, Quantized, WIDTH, WeightTile};
pub use self::layout::Config;
use self::layout::{Layer, Layout, Span};
use crate::text::Token;

/// The most tokens in one pass. More would push the activations out of the processor's cache.
pub const MAX_BATCH: usize = 64;

/// Runs parallel work on threads of our own, which leaves the program's global pool alone.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let threads =
            std::env::var("TYPED_LLM_THREADS").ok().and_then(|count| count.trim().parse().ok());
        let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
        builder.thread_name(|index| format!("typed-llm-{index}")).build().ok()
    });
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

pub struct Network {
    pub config: Config,
    pub kernels: Kernels,
    layout: Layout,
    file: Mmap,
}

impl Network {
    /// `file` ends with the tensors of `layout`, aligned for a [`WeightTile`].
    pub fn new(config: Config, layout: Layout, file: Mmap) -> Self {
        Self { config, kernels: Kernels::fastest(), layout, file }
    }

    pub fn bytes(&self) -> usize {
        self.layout.bytes
    }

    fn tensor<T: Pod>(&self, span: &Span) -> &[T] {
        bytemuck::cast_slice(&self.file[self.file.len() - self.layout.bytes..][span.clone()])
    }

    /// Adds `tokens` to the cache, but leaves the last few to share the next pass. `go_on` is asked
    /// before each pass.
    pub fn read<E>(
        &self,
        cache: &mut Cache,
        tokens: &[Token],
        mut go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        for &token in tokens {
            if cache.slots.len() - cache.computed == MAX_BATCH {
                go_on()?;
                self.forward(cache, 0);
                cache.settle(cache.computed - 1);
            }
            cache.push(token, cache.slots.len().checked_sub(1));
        }
        Ok(())
    }

    /// Computes the cache's new slots. Returns the logits that follow each of the last `wanted`.
    pub fn forward(&self, cache: &mut Cache, wanted: usize) -> Vec<Vec<f32>> {
        in_pool(|| {
            cache.make_room();
            let tokens = cache.slots.len() - cache.computed;
            let mut stream = self.embed(cache);
            let attention = Attention::new(self, cache);
            for (layer, heads) in
                self.layout.layers.iter().zip(cache.heads.chunks_mut(self.config.kv_heads))
            {
                let mut qkv = self.project_qkv(layer, &stream, tokens);
                let mut gathered = vec![
                    Quantized::default();
                    self.config.heads * self.config.head_size / WIDTH * tokens
                ];
                attention.apply(layer, heads, &mut qkv, &mut gathered);
                self.add_product(&layer.attention_output, &gathered, &mut stream, tokens);
                self.feed_forward(layer, &mut stream, tokens);
            }
            cache.computed = cache.slots.len();
            let last: Vec<_> = stream
                .chunks(tokens)
                .flat_map(|block| &block[tokens - wanted..])
                .copied()
                .collect();
            if wanted == 0 { Vec::new() } else { self.logits(&last, wanted) }
        })
    }

    fn embed(&self, cache: &Cache) -> Vec<Lanes> {
        let (tiles, blocks) =
            (self.tensor::<WeightTile>(&self.layout.embedding), self.config.hidden / WIDTH);
        let rows = || cache.slots[cache.computed..].iter().map(|slot| slot.token as usize);
        (0..blocks)
            .flat_map(|block| {
                rows().map(move |row| tiles[row / WIDTH * blocks + block].row(row % WIDTH))
            })
            .collect()
    }

    fn normalized(&self, stream: &[Lanes], gains: &Span) -> Vec<Quantized> {
        let mut floats = stream.to_vec();
        math::normalize(&mut floats, self.tensor(gains), self.config.epsilon);
        let mut quantized = vec![Quantized::default(); floats.len()];
        math::quantize(&floats, &mut quantized);
        quantized
    }

    fn add_product(&self, matrix: &Span, vectors: &[Quantized], sums: &mut [Lanes], tokens: usize) {
        let bands = self.tensor(matrix).par_chunks(vectors.len() / tokens);
        let work = bands.zip(sums.par_chunks_mut(tokens)).with_max_len(4);
        work.for_each(|(band, sums)| (self.kernels.multiply)(band, vectors, sums));
    }

    fn project_qkv(&self, layer: &Layer, stream: &[Lanes], tokens: usize) -> Vec<Lanes> {
        let Config { heads, kv_heads, head_size, .. } = self.config;
        let mut qkv = vec![[0.0; WIDTH]; (heads + 2 * kv_heads) * head_size / WIDTH * tokens];
        if let Some(bias) = &layer.qkv_bias {
            qkv.chunks_mut(tokens)
                .zip(self.tensor(bias))
                .for_each(|(block, bias)| block.fill(*bias));
        }
        self.add_product(
            &layer.qkv,
            &self.normalized(stream, &layer.attention_norm),
            &mut qkv,
            tokens,
        );
        qkv
    }

    fn feed_forward(&self, layer: &Layer, stream: &mut [Lanes], tokens: usize) {
        let vectors = self.normalized(stream, &layer.feed_forward_norm);
        let mut inner = vec![Quantized::default(); self.config.feed_forward / WIDTH * tokens];
        let bands = |matrix| self.tensor(matrix).par_chunks(self.config.hidden / WIDTH);
        let work =
            (bands(&layer.gate), bands(&layer.up), inner.par_chunks_mut(tokens)).into_par_iter();
        work.with_max_len(4).for_each(|(gate, up, inner)| {
            let mut sums = vec![[0.0; WIDTH]; 2 * tokens];
            let (gates, values) = sums.split_at_mut(tokens);
            (self.kernels.multiply)(gate, &vectors, gates);
            (self.kernels.multiply)(up, &vectors, values);
            math::swiglu(gates, values);
            math::quantize(values, inner);
        });
        self.add_product(&layer.down, &inner, stream, tokens);
    }

    fn logits(&self, stream: &[Lanes], tokens: usize) -> Vec<Vec<f32>> {
        let mut sums = vec![[0.0; WIDTH]; self.config.vocabulary.div_ceil(WIDTH) * tokens];
        self.add_product(
            &self.layout.output,
            &self.normalized(stream, &self.layout.output_norm),
            &mut sums,
            tokens,
        );
        let of_token = |token: usize| {
            let mut logits =
                sums[token..].iter().step_by(tokens).copied().collect::<Vec<_>>().into_flattened();
            logits.truncate(self.config.vocabulary);
            logits
        };
        (0..tokens).into_par_iter().map(of_token).collect()
    }
}

#[cfg(test)]
mod tests;
