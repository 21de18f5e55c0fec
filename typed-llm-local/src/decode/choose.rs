//! From logits to the tokens worth trying.

use super::tree::{Choice, NodeId, Tree};
use crate::Request;
use crate::grammar::State;
use crate::text::Token;

/// How many paths the search may try at one length, and so how many choices a node keeps.
const WIDTH: usize = 4;

/// How far behind the best allowed token another may be, in nats, and still be tried.
const MARGIN: f32 = 8.0;

/// Ending a list, or taking a branch with no fields, spares the cost of what would follow. That
/// must not tempt the search to drop it.
const EARLY_END: f32 = 6.0;

pub struct Chooser {
    temperature: f32,
    top_p: f32,
    seed: u64,
    quotes: bool,
    pub width: usize,
}

impl Chooser {
    pub fn new(request: &Request, quotes: bool) -> Self {
        let width = if quotes && request.temperature <= 0.0 { WIDTH } else { 1 };
        let seed = request.seed.unwrap_or_else(|| fastrand::u64(..));
        Self { temperature: request.temperature, top_p: request.top_p, seed, quotes, width }
    }

    /// The best first. None are left where the grammar has led to a dead end.
    pub fn choices(&self, tree: &Tree, node: NodeId, logits: &[f32]) -> Vec<Choice> {
        let state = tree.nodes[node].state.as_ref();
        // One token can hold both a quotation's opening mark and its text.
        let quoting = state.is_some_and(|state| {
            self.quotes
                && (state.is_quoting() || state.advance(b"\"").is_some_and(|at| at.is_quoting()))
        });
        // The model's own text is not weighed, or the shortest would always win.
        let weighed = self.quotes && (quoting || state.is_some_and(State::is_between_values));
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
        let Some(&(first, best)) = allowed.first().filter(|_| weighed) else {
            let free = |(token, _)| Choice { token, cost: 0.0, surprise: 0.0 };
            return allowed.into_iter().map(free).collect();
        };

        // The grammar's objection counts against a path only inside a quotation. There it shows
        // that the model had in mind a value that the source does not hold.
        let ideal = if quoting { peak } else { best };
        let rivals = logits.iter().map(|logit| logit - peak).filter(|&gap| gap > -12.0);
        let doubt = rivals.map(f32::exp).sum::<f32>().ln();
        let wanted = favourite(logits);
        let ends_early = |token| {
            let bytes = tree.tokenizer.bytes(token);
            bytes.contains(&b']') || (!quoting && state.is_some_and(|at| is_shortcut(at, bytes)))
        };
        let choice = |(token, logit): (Token, f32)| {
            let tempts = token != first && ends_early(token) && !ends_early(first);
            let [ours, its] = [token, wanted].map(|token| tree.tokenizer.bytes(token));
            let meant = quoting && state.is_some_and(|at| is_recased(at, ours, its));
            Choice {
                token,
                cost: ideal - logit + doubt + if tempts { EARLY_END } else { 0.0 },
                surprise: doubt + if meant { 0.0 } else { peak - logit },
            }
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

/// The token that the model would write with no grammar.
pub fn favourite(logits: &[f32]) -> Token {
    (0..).zip(logits).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(token, _)| token)
}

/// Whether `bytes` pick a constant after which the reply has nothing more to say, as the `false`
/// of `{"found": false}` does. Leaving out one value is not that.
fn is_shortcut(state: &State, bytes: &[u8]) -> bool {
    let leaves_out = bytes.contains(&b'}') || bytes.ends_with(b"null");
    !leaves_out && state.advance(bytes).is_some_and(|after| after.forced().1.is_whole())
}

/// Whether `ours` begins the words that the model wanted, as the source has them in another case.
fn is_recased(state: &State, ours: &[u8], wanted: &[u8]) -> bool {
    let wanted = String::from_utf8_lossy(wanted);
    let mut letters = wanted.chars();
    let capitalised =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    [wanted.to_lowercase(), wanted.to_uppercase(), capitalised].iter().any(|text| {
        let bytes = text.as_bytes();
        *text != wanted
            && (bytes.starts_with(ours) || ours.starts_with(bytes))
            && state.advance(bytes).is_some()
    })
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::grammar::Grammar;

    #[test]
    fn a_branch_with_no_fields_is_a_shortcut_and_a_null_is_not() {
        let city = json!({"type": ["string", "null"]});
        let no = json!({"properties": {"found": {"const": false}}, "required": ["found"]});
        let yes = json!({"properties": {"found": {"const": true}, "city": city}, "required": ["found", "city"]});
        let grammar = Grammar::new(&json!({"anyOf": [no, yes]}), None).unwrap();
        let after = |text: &str| State::new(&grammar).advance(text.as_bytes()).unwrap();
        assert!(is_shortcut(&after(r#"{"found":"#), b" false"));
        assert!(!is_shortcut(&after(r#"{"found":"#), b" true"));
        assert!(!is_shortcut(&after(r#"{"found": true, "city":"#), b" null"));
    }

    #[test]
    fn only_the_sources_own_word_counts_as_recased() {
        let schema = json!({"type": "string", "x-verbatim": true});
        let grammar = Grammar::new(&schema, Some("tom of ACME, Alder")).unwrap();
        let state = State::new(&grammar).advance(b"\"").unwrap();
        assert!(is_recased(&state, b"tom", b"Tom"));
        assert!(is_recased(&state, b"AC", b"Acme"));
        assert!(!is_recased(&state, b"A", b"Any"));
        assert!(!is_recased(&state, b"Alder", b"Tom"));
    }
}
