//! The keys and values of the tokens read so far: a trunk that all share, and a tree on top of it.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::kernels::{KeyTile, Lanes, Quantized, ValueTile, WIDTH};
use super::{Config, math};
use crate::text::Token;

/// One attention head of one layer. Tiles are indexed by page of `WIDTH` slots, then by block.
pub struct Head {
    /// A row is a dimension, a lane is a slot.
    pub keys: Vec<KeyTile>,
    /// A row is a slot, a lane is a dimension.
    pub values: Vec<ValueTile>,
    blocks: usize,
}

impl Head {
    pub fn store(&mut self, slot: usize, block: usize, key: &Lanes, value: &Lanes) {
        let mut quantized = [Quantized::default()];
        math::quantize(&[*value], &mut quantized);
        self.set(slot, block, key, quantized[0].scale, quantized[0].values());
    }

    fn set(&mut self, slot: usize, block: usize, key: &Lanes, scale: f32, value: [i8; WIDTH]) {
        let (tile, place) = (slot / WIDTH * self.blocks + block, slot % WIDTH);
        for (dimension, &key) in key.iter().enumerate() {
            self.keys[tile].set(dimension, place, key);
        }
        self.values[tile].scales[place] = scale;
        self.values[tile].rows[place] = value;
    }

    fn copy(&mut self, from: usize, to: usize) {
        for block in 0..self.blocks {
            let (tile, place) = (from / WIDTH * self.blocks + block, from % WIDTH);
            let key = std::array::from_fn(|dimension| self.keys[tile].get(dimension, place));
            let ValueTile { scales, rows } = &self.values[tile];
            self.set(to, block, &key, scales[place], rows[place]);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub token: Token,
    pub position: usize,
    parent: Option<usize>,
}

pub struct Cache {
    /// Indexed by layer, then head.
    pub heads: Vec<Head>,
    pub slots: Vec<Slot>,
    /// So many slots at the start form a chain from which every later slot descends.
    trunk: usize,
    /// So many slots at the start have their keys and values.
    pub computed: usize,
}

impl Cache {
    pub fn new(config: &Config) -> Self {
        let head =
            |_| Head { keys: Vec::new(), values: Vec::new(), blocks: config.head_size / WIDTH };
        let heads = (0..config.layers * config.kv_heads).map(head).collect();
        Self { heads, slots: Vec::new(), trunk: 0, computed: 0 }
    }

    pub fn bytes_per_token(config: &Config) -> usize {
        let blocks = config.layers * config.kv_heads * config.head_size / WIDTH;
        blocks * size_of::<(KeyTile, ValueTile)>() / WIDTH
    }

    /// How many slots its memory can hold.
    pub fn room(&self) -> usize {
        self.heads.first().map_or(0, |head| head.keys.len() / head.blocks * WIDTH)
    }

    /// How many of these tokens the trunk begins with.
    pub fn shared(&self, tokens: &[Token]) -> usize {
        self.slots[..self.trunk]
            .iter()
            .zip(tokens)
            .take_while(|(slot, token)| slot.token == **token)
            .count()
    }

    /// Keeps at most `length` slots of the trunk, and nothing else.
    pub fn truncate(&mut self, length: usize) {
        self.trunk = length.min(self.trunk).min(self.computed);
        self.computed = self.trunk;
        self.slots.truncate(self.trunk);
    }

    /// Adds a token for the next pass to compute, and returns its slot.
    pub fn push(&mut self, token: Token, parent: Option<usize>) -> usize {
        let position = parent.map_or(0, |parent| self.slots[parent].position + 1);
        self.slots.push(Slot { token, position, parent });
        self.slots.len() - 1
    }

    /// Sets memory aside, so that a long prompt is not moved again and again as it is read.
    pub fn reserve(&mut self, slots: usize) {
        const SPARE_PAGES: usize = 8;
        for head in &mut self.heads {
            let needed = slots.div_ceil(WIDTH) * head.blocks;
            if head.keys.capacity() < needed {
                let more = needed + SPARE_PAGES * head.blocks - head.keys.len();
                head.keys.reserve_exact(more);
                head.values.reserve_exact(more);
            }
        }
    }

    pub fn make_room(&mut self) {
        self.reserve(self.slots.len());
        for head in &mut self.heads {
            let needed = (self.slots.len().div_ceil(WIDTH) * head.blocks).max(head.keys.len());
            head.keys.resize(needed, KeyTile::zeroed());
            head.values.resize(needed, ValueTile::zeroed());
        }
    }

    fn branch(&self, tip: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tip), |&slot| self.slots[slot].parent)
            .take_while(|&slot| slot >= self.trunk)
    }

    /// What to add to the last pages of the new slots' scores so that each sees only its ancestors.
    /// Indexed by page, then new slot.
    pub fn mask(&self) -> Vec<Lanes> {
        let (first_page, fresh) = (self.trunk / WIDTH, self.slots.len() - self.computed);
        let mut mask = vec![
            [f32::NEG_INFINITY; WIDTH];
            (self.slots.len().div_ceil(WIDTH) - first_page) * fresh
        ];
        for token in 0..fresh {
            for slot in (first_page * WIDTH..self.trunk).chain(self.branch(self.computed + token)) {
                mask[(slot / WIDTH - first_page) * fresh + token][slot % WIDTH] = 0.0;
            }
        }
        mask
    }

    /// Extends the trunk to `tip` and drops every slot that is neither on it nor above it.
    /// Returns each old slot's new place.
    pub fn settle(&mut self, tip: usize) -> Vec<Option<usize>> {
        let mut kept = vec![false; self.slots.len()];
        kept[..self.trunk].fill(true);
        self.branch(tip).for_each(|slot| kept[slot] = true);
        for slot in tip + 1..kept.len() {
            kept[slot] =
                self.slots[slot].parent.is_some_and(|parent| parent >= tip && kept[parent]);
        }

        let (mut places, mut moves, mut length) = (vec![None; kept.len()], Vec::new(), 0);
        for from in (0..kept.len()).filter(|&slot| kept[slot]) {
            let slot = self.slots[from];
            self.slots[length] =
                Slot { parent: slot.parent.and_then(|parent| places[parent]), ..slot };
            places[from] = Some(length);
            moves.extend((from != length).then_some((from, length)));
            length += 1;
        }
        if !moves.is_empty() {
            let apply = |head: &mut Head| moves.iter().for_each(|&(from, to)| head.copy(from, to));
            super::in_pool(|| self.heads.par_iter_mut().for_each(apply));
        }
        self.slots.truncate(length);
        self.computed = length;
        self.trunk = places[tip].map_or(self.trunk, |tip| tip + 1);
        places
    }

    /// How many slots lie beyond the trunk.
    pub fn unsettled(&self) -> usize {
        self.slots.len() - self.trunk
    }
}
