//! The search for a reply.
//!
//! It takes the model's favourite token among those that the grammar allows. Where the schema has
//! quotations it also keeps the runners-up, and always extends the likeliest path. So when a key
//! turns out to have no value in the source, it goes back and tries another, rather than quoting
//! something unrelated.

mod choose;
mod doubt;
mod draft;
mod output;
mod tree;

use self::choose::Chooser;
pub use self::doubt::{Doubts, Reader};
use self::draft::Drafter;
pub use self::output::Output;
use self::tree::{NodeId, ROOT, Tree};
use crate::grammar::{Grammar, State};
use crate::net::{Cache, MAX_BATCH, Network};
use crate::text::{Token, Tokenizer};
use crate::{Error, Reply, Request};

/// How many tokens the search may take back. Text is streamed this far behind.
const LAG: usize = 16;

/// Rejected drafts are cleared from the cache once there may be this many.
const MAX_UNSETTLED: usize = 128;

/// Room for so long a reply is set aside at once: unused, it costs no memory, whereas growing does.
const USUAL_REPLY: usize = 2048;

pub fn run(
    network: &Network,
    tokenizer: &Tokenizer,
    cache: &mut Cache,
    prompt: &[Token],
    grammar: Option<&Grammar>,
    request: &Request,
    output: Output,
) -> Result<(Reply, Option<Doubts>), Error> {
    let (&last, before) =
        prompt.split_last().ok_or_else(|| Error::Template("the prompt is empty".into()))?;
    cache.truncate(cache.shared(before));
    cache.reserve(prompt.len() + request.max_tokens.min(USUAL_REPLY) + MAX_UNSETTLED + MAX_BATCH);
    let cached_tokens = cache.computed;
    let source =
        request.source.as_deref().or(request.messages.last().map(|message| &*message.text));
    let mut search = Search {
        network,
        cache,
        tree: Tree::new(tokenizer, last, grammar.map(State::new)),
        chooser: Chooser::new(request, grammar.is_some_and(Grammar::has_quotations)),
        drafter: Drafter {
            history: prompt.to_vec(),
            source: source.unwrap_or_default().as_bytes(),
        },
        output,
        certain: ROOT,
    };
    network.read(search.cache, &before[cached_tokens..], || search.output.flush())?;
    let end = search.find(request.max_tokens.min(network.config.context - prompt.len()))?;
    search.commit(end);
    if search.cache.computed == search.cache.slots.len() {
        search.settle();
    }
    let doubts = Doubts::of(&search.tree, end);
    let end = &search.tree.nodes[end];
    let reply = Reply {
        truncated: !end.ended && !search.output.stopped,
        text: search.output.finish()?,
        guessed: None,
        input_tokens: prompt.len(),
        cached_tokens,
        output_tokens: end.depth,
    };
    Ok((reply, doubts))
}

struct Search<'a, 'o> {
    network: &'a Network,
    cache: &'a mut Cache,
    tree: Tree<'a>,
    chooser: Chooser,
    drafter: Drafter<'a>,
    output: Output<'o>,
    /// The reply so far that will not be taken back.
    certain: NodeId,
}

impl Search<'_, '_> {
    /// The last node of the reply.
    fn find(&mut self, max_tokens: usize) -> Result<NodeId, Error> {
        let lag = if self.chooser.width > 1 { LAG } else { 0 };
        let mut open = vec![(ROOT, 0.0f32)];
        let mut visits = vec![0; max_tokens + 1];
        while let Some(best) =
            (0..open.len()).rev().min_by(|&a, &b| open[a].1.total_cmp(&open[b].1))
        {
            let (id, cost) = open.remove(best);
            let depth = self.tree.nodes[id].depth;
            if self.tree.nodes[id].ended || depth == max_tokens {
                return Ok(id);
            }
            visits[depth] += 1;
            if visits[depth] > self.chooser.width {
                continue;
            }
            if depth > self.tree.nodes[self.certain].depth + lag {
                self.commit(self.tree.ancestor(id, depth - lag));
                open.retain(|&(other, _)| self.tree.ancestor(other, depth - lag) == self.certain);
            }
            if self.output.stopped {
                return Ok(self.certain);
            }
            if self.tree.nodes[id].choices.is_none() {
                self.output.flush()?;
                self.evaluate(id);
            }
            for choice in self.tree.nodes[id].choices.take().into_iter().flatten().rev() {
                if let Some(child) = self.tree.child(id, choice.token) {
                    self.tree.nodes[child].surprise = choice.surprise;
                    open.push((child, cost + choice.cost));
                }
            }
        }
        Err(Error::DeadEnd)
    }

    fn commit(&mut self, node: NodeId) {
        let fresh: Vec<_> =
            self.tree.lineage(node).take_while(|&node| node != self.certain).collect();
        for token in fresh.into_iter().rev().map(|node| self.tree.nodes[node].token) {
            self.output.push(self.tree.tokenizer.bytes(token));
            self.drafter.history.push(token);
        }
        self.certain = node;
    }

    /// Drops from the cache whatever the certain reply has passed by.
    fn settle(&mut self) {
        let Some(tip) = self
            .tree
            .lineage(self.certain)
            .chain([ROOT])
            .find_map(|node| self.tree.nodes[node].slot)
        else {
            return;
        };
        let places = self.cache.settle(tip);
        for node in &mut self.tree.nodes {
            node.slot = node.slot.and_then(|slot| places[slot]);
        }
    }

    /// One pass over the network, for `needed` and for the tokens most likely to follow it.
    fn evaluate(&mut self, needed: NodeId) {
        if self.cache.unsettled() > MAX_UNSETTLED {
            self.settle();
        }
        let batch = self.plan(needed);
        for &id in &batch {
            let node = &self.tree.nodes[id];
            let parent = if id == ROOT {
                self.cache.slots.len().checked_sub(1)
            } else {
                self.tree.nodes[node.parent].slot
            };
            self.tree.nodes[id].slot = Some(self.cache.push(node.token, parent));
        }
        let all = self.network.forward(self.cache, batch.len());
        for (&id, logits) in batch.iter().zip(all) {
            self.tree.nodes[id].choices = Some(self.chooser.choices(&self.tree, id, &logits));
        }
    }

    /// Parents come before their children.
    fn plan(&mut self, needed: NodeId) -> Vec<NodeId> {
        let (mut batch, mut open) = (Vec::new(), vec![(needed, 1.0f32)]);
        let waiting = self.cache.slots.len() - self.cache.computed;
        while let Some(best) = (0..open.len()).max_by(|&a, &b| open[a].1.total_cmp(&open[b].1)) {
            let (id, chance) = open.swap_remove(best);
            // A token is worth computing early when the pass that it may save outweighs its cost.
            let cheap = self.network.kernels.cheap_tokens;
            let price = if waiting + batch.len() < cheap { 1.0 } else { 3.0 } / cheap as f32;
            if batch.len() == MAX_BATCH || chance < price.min(1.0) {
                break;
            }
            batch.push(id);
            for (token, odds) in self.drafter.guesses(&self.tree, id) {
                let child =
                    self.tree.child(id, token).filter(|&child| !self.tree.nodes[child].ended);
                open.extend(
                    child
                        .filter(|&child| open.iter().all(|other| other.0 != child))
                        .map(|child| (child, chance * odds)),
                );
            }
        }
        batch
    }
}
