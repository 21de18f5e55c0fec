//! The model's own chat template.

use aho_corasick::{AhoCorasick, MatchKind};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind, Value, context};

use super::{TextSpec, Token, Tokenizer};
use crate::error::Fault;
use crate::{Error, Message, Role};

/// A noncharacter, which Unicode keeps for uses like this. While the template runs, it breaks up
/// whatever in a message spells a special token. A message's own is doubled.
const GUARD: &str = "\u{fdd0}";

pub struct Template {
    environment: Environment<'static>,
    special: Vec<Token>,
    spellings: AhoCorasick,
    first: Option<Token>,
}

impl Template {
    pub fn new(spec: &TextSpec, vocabulary: usize) -> Result<Self, Fault> {
        let unusable =
            |error| Fault::Unsupported(format!("a chat template that cannot be read ({error})"));
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()
                .map_err(unusable)?,
        );
        environment.set_fuel(Some(10_000_000));
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<(), _> {
            Err(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_global("bos_token", spec.spelling(spec.bos).to_owned());
        environment.add_global("eos_token", spec.spelling(spec.stops.first().copied()).to_owned());
        environment.add_template_owned("chat", spec.template.clone()).map_err(unusable)?;

        let embedded = |token: &Token| (*token as usize) < vocabulary;
        let special: Vec<_> = (spec.special.iter().chain(&spec.stops).copied())
            .filter(|token| embedded(token) && spec.spelling(Some(*token)).chars().count() > 1)
            .collect();
        let spellings = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(special.iter().map(|&token| spec.spelling(Some(token))))
            .map_err(Fault::damaged)?;
        Ok(Self {
            environment,
            special,
            spellings,
            first: spec.bos.filter(|bos| spec.always_bos && embedded(bos)),
        })
    }

    /// The tokens after which the model writes its reply.
    pub fn prompt(&self, messages: &[Message], tokenizer: &Tokenizer) -> Result<Vec<Token>, Error> {
        let text = self.render(messages).or_else(|error| match messages {
            // Some templates have no system role.
            [
                Message { role: Role::System, text: system },
                Message { role: Role::User, text },
                rest @ ..,
            ] => self.render(
                &[&[Message { role: Role::User, text: format!("{system}\n\n{text}") }], rest]
                    .concat(),
            ),
            _ => Err(error),
        });
        let text = text.map_err(|error| Error::Template(error.to_string()))?;

        let (mut tokens, mut done) = (Vec::new(), 0);
        for found in self.spellings.find_iter(&text) {
            tokenizer.encode_passage(&unguard(&text[done..found.start()]), &mut tokens);
            tokens.push(self.special[found.pattern().as_usize()]);
            done = found.end();
        }
        tokenizer.encode_passage(&unguard(&text[done..]), &mut tokens);
        if let Some(first) = self.first.filter(|first| tokens.first() != Some(first)) {
            tokens.insert(0, first);
        }
        Ok(tokens)
    }

    fn render(&self, messages: &[Message]) -> Result<String, minijinja::Error> {
        let turn = |message: &Message| {
            let role = match message.role {
                Role::System => "system",
                Role::User => "user",
                Role::Assistant => "assistant",
            };
            context! { role => role, content => self.guard(&message.text) }
        };
        let messages: Vec<Value> = messages.iter().map(turn).collect();
        let context = context! { messages => messages, add_generation_prompt => true, enable_thinking => false };
        self.environment.get_template("chat")?.render(context)
    }

    fn guard(&self, text: &str) -> String {
        let text = text.replace(GUARD, &GUARD.repeat(2));
        let mut guarded = String::with_capacity(text.len());
        let mut rest = &*text;
        while let Some(found) = self.spellings.find(rest) {
            let first_character = rest[found.start()..].chars().next().map_or(0, char::len_utf8);
            let (before, after) = rest.split_at(found.start() + first_character);
            guarded.extend([before, GUARD]);
            rest = after;
        }
        guarded + rest
    }
}

fn unguard(text: &str) -> String {
    text.split(&GUARD.repeat(2))
        .map(|piece| piece.replace(GUARD, ""))
        .collect::<Vec<_>>()
        .join(GUARD)
}
