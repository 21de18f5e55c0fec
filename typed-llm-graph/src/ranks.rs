//! A set of nodes, by their ranks.

use std::collections::BTreeMap;

const WORD: usize = u64::BITS as usize;

/// A bit set in which a run of equal words is stored once. The nodes of a branch have neighbouring
/// ranks, so it is small however long the branch is.
#[derive(Clone, Default)]
pub(crate) struct Ranks(Vec<Run>);

/// Starts where the run before it ends.
#[derive(Clone, Copy)]
struct Run {
    end: usize,
    bits: u64,
}

impl Run {
    const BEYOND: Self = Self { end: usize::MAX, bits: 0 };
}

impl Ranks {
    pub fn one(rank: usize) -> Self {
        let word = rank / WORD;
        Self(vec![Run { end: word, bits: 0 }, Run { end: word + 1, bits: 1 << (rank % WORD) }])
    }

    pub fn contains(&self, rank: usize) -> bool {
        let run = self.0.get(self.0.partition_point(|run| run.end <= rank / WORD));
        run.is_some_and(|run| run.bits >> (rank % WORD) & 1 == 1)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |own, other| own | other)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |own, other| own & !other)
    }

    /// The value of the highest rank that is both here and in `map`.
    pub fn last_in(&self, map: &BTreeMap<usize, usize>) -> Option<usize> {
        let mut runs = self.0.iter().enumerate().rev().filter(|(_, run)| run.bits != 0);
        runs.find_map(|(index, run)| {
            let start = index.checked_sub(1).map_or(0, |before| self.0[before].end);
            let mut entries = map.range(start * WORD..run.end * WORD).rev();
            entries.find(|(rank, _)| run.bits >> (*rank % WORD) & 1 == 1).map(|(_, &value)| value)
        })
    }

    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let (mut own, mut other) = (self.0.as_slice(), other.0.as_slice());
        let mut runs: Vec<Run> = Vec::new();
        while !own.is_empty() || !other.is_empty() {
            let [a, b] = [own, other].map(|runs| runs.first().copied().unwrap_or(Run::BEYOND));
            let run = Run { end: a.end.min(b.end), bits: operation(a.bits, b.bits) };
            match runs.last_mut() {
                Some(last) if last.bits == run.bits => last.end = run.end,
                _ => runs.push(run),
            }
            own = &own[usize::from(a.end == run.end)..];
            other = &other[usize::from(b.end == run.end)..];
        }
        runs.pop_if(|last| last.bits == 0);
        Self(runs)
    }
}
