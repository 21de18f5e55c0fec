//! Telling a quotation from a guess.
//!
//! The grammar makes the model quote something for a required field, whatever the input is about.
//! Two signs together show that there was nothing to quote: the model found its own quotation
//! unlikely, and once it has seen an answer of nulls, it would write `null`. Right answers often
//! show one sign, and a bare surname can show both, so the model's own words are looked at too.

use serde_json::Value;

use super::choose::favourite;
use super::tree::{Node, NodeId, Tree};
use crate::net::{Cache, Network};
use crate::text::{Token, Tokenizer};
use crate::{Error, Message, Request, Role};

/// A quotation is doubted when its first token is so unlikely, in nats.
const UNLIKELY: f32 = 1.0;

/// The chance of `null` that confirms a doubt, in the quotation's own place.
const NULL_THERE: f32 = 0.5;

/// The same at the reply's first value. After inventing a title, a model is sure of its director.
const NULL_AT_START: f32 = 0.8;

/// A longer name than this is not looked at to its end.
const NAME_TOKENS: usize = 8;

const NOTHING: &str = "Lorem ipsum dolor sit amet. \
                       (Use only what the input says. If it does not give a field, write null.)";

/// The required quotations of a reply that may be guesses.
pub struct Doubts {
    reply: Vec<Token>,
    /// How many of its tokens come before its first value.
    start: usize,
    /// In the reply's order.
    doubted: Vec<Doubt>,
}

struct Doubt {
    key: String,
    quotation: String,
    /// How many of the reply's tokens come before it.
    after: usize,
}

impl Doubts {
    pub(super) fn of(tree: &Tree, end: NodeId) -> Option<Self> {
        let mut path: Vec<_> = tree.lineage(end).map(|node| &tree.nodes[node]).collect();
        path.reverse();
        let (mut text, mut start, mut doubted) = (Vec::new(), None, Vec::new());
        for (node, after) in path.iter().zip(1..) {
            text.extend_from_slice(tree.tokenizer.bytes(node.token));
            let state = node.state.as_ref()?;
            if !text.ends_with(b"\":") || !state.is_between_values() {
                continue;
            }
            start.get_or_insert(after);
            let must_quote = state.advance(b" null").is_none()
                && state.advance(b" \"").is_some_and(|inside| inside.is_quoting());
            if must_quote && opening_surprise(&path[after..], tree.tokenizer) > UNLIKELY {
                let key = text.rsplit(|&byte| byte == b'"').nth(1).unwrap_or_default();
                let key = String::from_utf8_lossy(key).into_owned();
                let rest = path[after..].iter().flat_map(|node| tree.tokenizer.bytes(node.token));
                doubted.push(Doubt { key, quotation: first_string(rest), after });
            }
        }
        let reply = path[..doubted.last()?.after].iter().map(|node| node.token).collect();
        Some(Self { reply, start: start?, doubted })
    }

    /// The request's messages with one more example before the input, whose answer is `reply` in
    /// nulls. It comes last, so that the cache still serves all that is before it.
    pub fn messages(request: &Request, reply: &str) -> Option<Vec<Message>> {
        let (source, mut messages) = (request.source.as_deref()?, request.messages.clone());
        // The source is the texts of the input's turns in a row, however they are spaced.
        let opens = |turn: &Message| {
            let mut words = source.split_whitespace();
            turn.text.split_whitespace().all(|word| words.next() == Some(word))
        };
        let turns =
            messages.iter().zip(0..).filter(|(turn, _)| turn.role == Role::User && opens(turn));
        let (_, input) = turns.max_by_key(|(turn, _)| turn.text.len())?;
        let answer = in_nulls(&serde_json::from_str(reply).ok()?);
        let example = [Message::new(Role::User, NOTHING), Message::new(Role::Assistant, answer)];
        messages.splice(input..input, example);
        Some(messages)
    }

    /// The first key whose doubt the model confirms. `prompt` is the one that it answered, and
    /// `with_nulls` that of [`Self::messages`].
    pub fn confirm(
        self,
        mut reader: Reader,
        prompt: &[Token],
        with_nulls: &[Token],
    ) -> Result<Option<String>, Error> {
        let length = with_nulls.len() + self.reply.len() + NAME_TOKENS;
        if length >= reader.network.config.context {
            return Ok(None);
        }
        let mut left = Vec::new();
        for doubt in self.doubted {
            let own = reader.free_string(&[prompt, &self.reply[..doubt.after]].concat())?;
            if !is_fuller_name(&own, &doubt.quotation) {
                left.push(doubt);
            }
        }
        let mut null_after =
            |tokens: usize| reader.chance_of_null(&[with_nulls, &self.reply[..tokens]].concat());
        let is_off_topic = !left.is_empty() && null_after(self.start)? > NULL_AT_START;
        for Doubt { key, after, .. } in left {
            if is_off_topic || null_after(after)? > NULL_THERE {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }
}

/// The model with no grammar.
pub struct Reader<'a> {
    pub network: &'a Network,
    pub tokenizer: &'a Tokenizer,
    pub cache: &'a mut Cache,
    /// Asked before each pass.
    pub go_on: &'a mut dyn FnMut() -> Result<(), Error>,
}

impl Reader<'_> {
    fn logits_after(&mut self, tokens: &[Token]) -> Result<Vec<f32>, Error> {
        let Self { network, cache, go_on, .. } = self;
        cache.truncate(cache.shared(&tokens[..tokens.len() - 1]));
        network.read(cache, &tokens[cache.computed..], &mut *go_on)?;
        go_on()?;
        let logits = network.forward(cache, 1).remove(0);
        cache.settle(cache.computed - 1);
        Ok(logits)
    }

    fn chance_of_null(&mut self, tokens: &[Token]) -> Result<f32, Error> {
        let Some(null) = self.tokenizer.exactly(b" null") else { return Ok(0.0) };
        let logits = self.logits_after(tokens)?;
        Ok(logits.iter().map(|logit| (logit - logits[null as usize]).exp()).sum::<f32>().recip())
    }

    /// The beginning of the string that it would write after a key.
    fn free_string(&mut self, before: &[Token]) -> Result<String, Error> {
        let (tokenizer, mut tokens) = (self.tokenizer, before.to_vec());
        tokenizer.encode(" \"", &mut tokens);
        for _ in 0..NAME_TOKENS {
            let token = favourite(&self.logits_after(&tokens)?);
            tokens.push(token);
            if tokenizer.bytes(token).contains(&b'"') {
                break;
            }
        }
        Ok(first_string(tokens[before.len()..].iter().flat_map(|&token| tokenizer.bytes(token))))
    }
}

fn first_string<'a>(json: impl Iterator<Item = &'a u8>) -> String {
    let inside = json.copied().skip_while(|&byte| byte != b'"').skip(1);
    String::from_utf8_lossy(&inside.take_while(|&byte| byte != b'"').collect::<Vec<_>>()).into()
}

/// Whether the model's `own` words are the quoted thing under a name that only begins otherwise,
/// as "Jane Austen" is "Austen".
fn is_fuller_name(own: &str, quotation: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let (own, quotation) = (own.to_lowercase(), quotation.to_lowercase());
    let is_quoted = |word| words(&quotation).any(|quoted| quoted == word);
    words(&own).next().is_some_and(|first| !is_quoted(first))
        && words(&own).last().is_some_and(is_quoted)
}

/// Of the tokens of a string, up to the first that holds some of its text.
fn opening_surprise(string: &[&Node], tokenizer: &Tokenizer) -> f32 {
    let is_mark = |node: &Node| tokenizer.bytes(node.token).iter().all(|b| b" \"".contains(b));
    let marks = string.iter().take_while(|node| is_mark(node)).count();
    string.iter().take(marks + 1).map(|node| node.surprise).sum()
}

/// `value` with nulls for its leaves and one item in each list, in the grammar's style.
fn in_nulls(value: &Value) -> String {
    match value {
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(&**key), in_nulls(value))
            };
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => format!("[{}]", items.first().map(in_nulls).unwrap_or_default()),
        _ => "null".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuller_name_ends_in_the_quotation_and_begins_outside_it() {
        assert!(is_fuller_name("Jane Austen", "austen"));
        assert!(is_fuller_name("Joel and Ethan Coen", "the Coen brothers"));
        assert!(!is_fuller_name("James Cameron", "Titanic"));
        assert!(!is_fuller_name("The weather", "The weather in Paris"));
        assert!(!is_fuller_name("", "sunny"));
    }

    #[test]
    fn the_example_of_nulls_comes_between_the_others_and_the_input() {
        let turns = [(Role::User, "Bo"), (Role::Assistant, "{}"), (Role::User, "Ana\n\nmet Bo")];
        let mut request = Request::new(turns.map(|(role, text)| Message::new(role, text)).into());
        request.source = Some("Ana\nmet Bo".into());
        let reply = r#"{"who": [{"name": "Ana"}, {"name": "Bo"}], "n": 2}"#;
        let messages = Doubts::messages(&request, reply).unwrap();
        let texts: Vec<_> = messages.iter().map(|message| &*message.text).collect();
        let nulls = r#"{"who": [{"name": null}], "n": null}"#;
        assert_eq!(texts, ["Bo", "{}", NOTHING, nulls, "Ana\n\nmet Bo"]);
    }
}
