use std::fmt;
use std::ops::ControlFlow;

use crate::decode::{self, Doubts, Output, Reader};
use crate::grammar::Grammar;
use crate::net::{Cache, Network};
use crate::text::{Template, Token, Tokenizer};
use crate::{Error, Message, Reply, Request, Source};

/// A loaded model. Its methods block; it answers one request at a time, on every core.
pub struct Model {
    network: Network,
    tokenizer: Tokenizer,
    template: Template,
    /// What recent prompts left behind, the latest last.
    caches: Vec<Cache>,
}

impl Model {
    /// Maps the cached weights. The first time, it downloads and converts them, and reports on stderr.
    pub fn load(source: &Source) -> Result<Self, Error> {
        if cfg!(unoptimized) {
            eprintln!(
                "The embedded model was built without optimisation, and will take many minutes: use \
                 --release, or put `opt-level = 3` under `[profile.dev.package.typed-llm-local]` in Cargo.toml"
            );
        }
        let loaded = source.load().and_then(|(network, text)| {
            let tokenizer = Tokenizer::new(&text, network.config.vocabulary)?;
            let template = Template::new(&text, network.config.vocabulary)?;
            Ok(Self { network, tokenizer, template, caches: Vec::new() })
        });
        loaded.map_err(|fault| fault.of_model(source.name()))
    }

    /// Writes a reply. Between passes over the network, `listen` gets the text that has become
    /// certain since, which may be none, and can cancel the request.
    pub fn generate(
        &mut self,
        request: &Request,
        mut listen: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Reply, Error> {
        let prompt = self.prompt(&request.messages)?;
        let grammar = request
            .schema
            .as_ref()
            .map(|schema| Grammar::new(schema, request.source.as_deref()))
            .transpose()?;
        let mut cache = self.take_cache(&prompt, request);
        let reply = self.answer(request, &prompt, grammar.as_ref(), &mut cache, &mut listen);
        self.caches.push(cache);
        reply
    }

    fn answer(
        &self,
        request: &Request,
        prompt: &[Token],
        grammar: Option<&Grammar>,
        cache: &mut Cache,
        listen: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Reply, Error> {
        let Self { network, tokenizer, .. } = self;
        let output = Output::new(&request.stop, listen);
        let (mut reply, doubts) =
            decode::run(network, tokenizer, cache, prompt, grammar, request, output)?;
        if let Some(doubts) = doubts
            && let Some(messages) = Doubts::messages(request, &reply.text)
            && let Ok(with_nulls) = self.prompt(&messages)
        {
            let go_on = &mut || listen("").continue_value().ok_or(Error::Cancelled);
            let reader = Reader { network, tokenizer, cache, go_on };
            reply.guessed = doubts.confirm(reader, prompt, &with_nulls)?;
        }
        Ok(reply)
    }

    fn prompt(&self, messages: &[Message]) -> Result<Vec<Token>, Error> {
        let context = self.network.config.context;
        let fits = |tokens| {
            if tokens < context { Ok(()) } else { Err(Error::ContextLength { tokens, context }) }
        };
        fits(
            messages.iter().map(|message| message.text.len()).sum::<usize>()
                / self.tokenizer.longest,
        )?;
        let prompt = self.template.prompt(messages, &self.tokenizer)?;
        fits(prompt.len())?;
        Ok(prompt)
    }

    /// A program that takes turns between a few types keeps a cache for each, as far as a quarter
    /// of the weights' size allows.
    fn take_cache(&mut self, prompt: &[Token], request: &Request) -> Cache {
        /// So many shared tokens show that two prompts are of one kind.
        const SAME_KIND: usize = 96;
        /// The most that a template puts between the input and the reply.
        const TURN_MARKS: usize = 12;
        let (shared, best) =
            self.caches.iter().map(|cache| cache.shared(prompt)).zip(0..).max().unwrap_or_default();
        let mut input = Vec::new();
        self.tokenizer.encode(request.messages.last().map_or("", |last| &last.text), &mut input);
        let only_input_differs = shared + input.len() + TURN_MARKS >= prompt.len();
        let reuse = self.caches.get(best).is_some_and(|cache| {
            only_input_differs || shared >= SAME_KIND.min(cache.slots.len() / 2)
        });
        let cache = if reuse { self.caches.remove(best) } else { Cache::new(&self.network.config) };

        let tokens_allowed =
            self.network.bytes() / 4 / Cache::bytes_per_token(&self.network.config);
        let mut tokens =
            prompt.len().max(cache.room()) + self.caches.iter().map(Cache::room).sum::<usize>();
        while tokens > tokens_allowed && !self.caches.is_empty() {
            tokens -= self.caches.remove(0).room();
        }
        cache
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("config", &self.network.config).finish_non_exhaustive()
    }
}
