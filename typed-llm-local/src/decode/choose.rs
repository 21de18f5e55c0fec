//! From logits to the tokens worth trying.

use super::tree::{Choice, NodeId, Tree};
use crate::Request;
use crate::grammar::State;
use crate::text::Token;

/// How many paths the search may try at one length, and so how many choices a node keeps.
const WIDTH: usize = 4;

/// How far behind the best allowed token another may be, in nats, and still be tried.
const MARGIN: f32 = 8.0;

/// Ending a list spares the cost of its items, which must not tempt the search to drop them.
const EARLY_END: f32 = 6.0;

pub struct Chooser {
    temperature: f32,
    top_p: f32,
    seed: u64,
    pub width: usize,
}

impl Chooser {
    pub fn new(request: &Request, backtracks: bool) -> Self {
        let width = if backtracks && request.temperature <= 0.0 { WIDTH } else { 1 };
        let seed = request.seed.unwrap_or_else(|| fastrand::u64(..));
        Self { temperature: request.temperature, top_p: request.top_p, seed, width }
    }

    /// The best first. None are left where the grammar has led to a dead end.
    pub fn choices(&self, tree: &Tree, node: NodeId, logits: &[f32]) -> Vec<Choice> {
        let state = tree.nodes[node].state.as_ref();
        let quoting = state.is_some_and(State::is_quoting);
        // The model's own text is not weighed, or the shortest would always win.
        let weighed = self.width > 1 && (quoting || state.is_some_and(State::is_between_values));
        let peak = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let allowed = match tree.nodes[node].forced_token() {
            Some(token) => vec![(token, logits[token as usize])],
            None if self.temperature > 0.0 => {
                let allowed = likeliest(tree, node, logits, peak, 12.0 * self.temperature, 256);
                self.sample(allowed, tree.nodes[node].depth)
            }
            None => {
                likeliest(tree, node, logits, peak, MARGIN, if weighed { self.width } else { 1 })
            }
        };
        let Some(&(favourite, best)) = allowed.first().filter(|_| weighed) else {
            return allowed.into_iter().map(|(token, _)| Choice { token, cost: 0.0 }).collect();
        };

        // The grammar's objection counts against a path only inside a quotation. There it shows
        // that the model had in mind a value that the source does not hold.
        let ideal = if quoting { peak } else { best };
        let rivals = logits.iter().map(|logit| logit - peak).filter(|&gap| gap > -12.0);
        let doubt = rivals.map(f32::exp).sum::<f32>().ln();
        let ends_list = |token| tree.tokenizer.bytes(token).contains(&b']');
        let choice = |(token, logit): (Token, f32)| {
            let handicap = if ends_list(token) && !ends_list(favourite) { EARLY_END } else { 0.0 };
            Choice { token, cost: ideal - logit + doubt + handicap }
        };
        allowed.into_iter().map(choice).collect()
    }

    fn sample(&self, allowed: Vec<(Token, f32)>, depth: usize) -> Vec<(Token, f32)> {
        let best = allowed.first().map_or(0.0, |best| best.1);
        let mut total = 0.0;
        let running = allowed.iter().map(|(_, logit)| {
            total += ((logit - best) / self.temperature).exp();
            total
        });
        let running: Vec<f32> = running.collect();
        let nucleus = running.iter().find(|&&sum| sum >= self.top_p * total).unwrap_or(&total);
        // One draw for each position, so that drafting has no effect on what is drawn.
        let mut draws =
            fastrand::Rng::with_seed(self.seed ^ fastrand::Rng::with_seed(depth as u64).u64(..));
        let draw = draws.f32() * nucleus;
        allowed
            .get(running.partition_point(|&sum| sum < draw))
            .or(allowed.first())
            .copied()
            .into_iter()
            .collect()
    }
}

/// Up to `count` allowed tokens within `margin` of the best one, in order. The grammar is asked
/// about few tokens, since the likeliest nearly always passes.
fn likeliest(
    tree: &Tree,
    node: NodeId,
    logits: &[f32],
    peak: f32,
    margin: f32,
    count: usize,
) -> Vec<(Token, f32)> {
    let mut opens = [tree.nodes[node].state.is_none(); 256];
    tree.nodes[node]
        .state
        .iter()
        .flat_map(State::candidates)
        .for_each(|byte| opens[usize::from(byte)] = true);
    let (mut found, mut ceiling) = (Vec::<(Token, f32)>::new(), f32::INFINITY);
    for floor in [peak - 8.0, peak - 16.0, f32::NEG_INFINITY] {
        let may_open = |token| {
            tree.tokenizer.bytes(token).first().is_none_or(|&byte| opens[usize::from(byte)])
        };
        let in_band =
            |&(token, logit): &(Token, f32)| floor <= logit && logit < ceiling && may_open(token);
        let mut band: Vec<_> = (0..).zip(logits.iter().copied()).filter(in_band).collect();
        band.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let is_enough = |found: &[(Token, f32)], next: f32| {
            found.len() == count || found.first().is_some_and(|best| next < best.1 - margin)
        };
        for (token, logit) in band {
            if is_enough(&found, logit) {
                return found;
            }
            found.extend(tree.allows(node, token).then_some((token, logit)));
        }
        if is_enough(&found, floor) {
            break;
        }
        ceiling = floor;
    }
    found
}
