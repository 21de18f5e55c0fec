//! Answers from a recording.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::lock;
use super::recording::{Outcome, Recording, describe};
use super::scripted::{CHUNK_CHARS, in_pieces};
use crate::model::{
    Backend, Client, DeltaStream, ModelError, ModelErrorKind, Reply, ReplyFuture, Request,
};
use crate::rules::shorten;

/// How much of a difference an error shows.
const DIFF_LINES: usize = 20;
const DIFF_WIDTH: usize = 120;

/// A model that answers from a [`Recorder`](super::Recorder)'s file, with no key or network.
///
/// Requests are matched by content, so their order is free. Each recorded reply is given once.
/// Any other request is an error that shows how it differs from the nearest recorded one.
///
/// ```no_run
/// use typed_llm::testing::Replay;
///
/// # async fn run() -> Result<(), typed_llm::ModelError> {
/// let client = Replay::open("tests/recordings/capital.json")?.client();
/// assert!(client.complete("The capital of France?").await?.text().contains("Paris"));
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Replay {
    client: Client,
    outcomes: Arc<Outcomes>,
}

/// By the request's canonical text.
struct Outcomes(Mutex<BTreeMap<String, VecDeque<Outcome>>>);

impl Replay {
    /// Reads a recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let Recording { provider, model, profile, options, exchanges } =
            Recording::read(path.as_ref())?;
        let mut outcomes = BTreeMap::<_, VecDeque<_>>::new();
        for exchange in exchanges {
            outcomes.entry(canonical(exchange.request)).or_default().push_back(exchange.outcome);
        }
        let outcomes = Arc::new(Outcomes(Mutex::new(outcomes)));
        let builder = Client::builder(&provider).profile(profile).options(options);
        let client =
            builder.retry_delay(Duration::ZERO).assemble(provider, model, outcomes.clone());
        Ok(Self { client, outcomes })
    }

    /// A client with the recorded model's name, profile and options.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// How many recorded exchanges have not been asked for.
    pub fn remaining(&self) -> usize {
        lock(&self.outcomes.0).values().map(VecDeque::len).sum()
    }
}

/// Sorted, and with a line for each line of a text, so that it can be compared and shown.
fn canonical(mut request: Value) -> String {
    request.sort_all_objects();
    format!("{request:#}").replace("\\n", "\\n\n")
}

impl Outcomes {
    fn take(&self, request: &Request) -> Result<Outcome, ModelError> {
        let asked = canonical(describe(request));
        let mut outcomes = lock(&self.0);
        if let Some(queue) = outcomes.get_mut(&asked) {
            let again = "this request was made more often than it was recorded";
            return queue.pop_front().ok_or_else(|| unrecorded(again).with_advice("Record again"));
        }
        let nearest = outcomes.iter().max_by_key(|(recorded, queue)| {
            let ends = recorded.bytes().rev().zip(asked.bytes().rev()).take_while(|(a, b)| a == b);
            (!queue.is_empty(), common_start(recorded, &asked) + ends.count())
        });
        let advice = nearest.map_or("The recording is empty".into(), |(recorded, _)| {
            let lines = difference(recorded, &asked);
            format!("Record again if the change is meant (- recorded, + asked):\n{lines}")
        });
        Err(unrecorded("this request was not recorded").with_advice(advice))
    }
}

fn unrecorded(message: &str) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}

fn common_start(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count()
}

fn difference(recorded: &str, asked: &str) -> String {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(recorded, asked);
    let mut lines = Vec::new();
    for op in diff.grouped_ops(1).iter().flatten() {
        let changes: Vec<_> = diff.iter_changes(op).collect();
        let first = |tag| changes.iter().find(|c| c.tag() == tag).map_or("", |c| c.value());
        // Long lines are shown from just before the place where they part.
        let same = common_start(first(ChangeTag::Delete), first(ChangeTag::Insert));
        for change in &changes {
            let text = change.value().trim_end();
            let skip =
                if text.len() > DIFF_WIDTH { same.saturating_sub(DIFF_WIDTH / 3) } else { 0 };
            let shown = shorten(&String::from_iter(text.chars().skip(skip)), DIFF_WIDTH);
            let gap = if skip > 0 { "…" } else { "" };
            lines.push(format!("{} {gap}{shown}", change.tag()));
        }
    }
    if lines.len() > DIFF_LINES {
        lines.splice(DIFF_LINES.., ["…".into()]);
    }
    lines.join("\n")
}

fn whole(outcome: Outcome) -> Result<Reply, ModelError> {
    match outcome {
        Outcome::Reply(reply) => Ok(reply),
        Outcome::Error(details) => Err(ModelError(Box::new(details))),
        Outcome::Abandoned(_) => Err(abandoned()),
    }
}

fn abandoned() -> ModelError {
    unrecorded("only the start of this reply was recorded").with_advice("Record again")
}

impl Backend for Outcomes {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move { whole(self.take(request)?) })
    }

    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        match self.take(request) {
            Ok(Outcome::Abandoned(deltas)) => {
                stream::iter(deltas.into_iter().map(Ok).chain([Err(abandoned())])).boxed()
            }
            outcome => in_pieces(outcome.and_then(whole), CHUNK_CHARS),
        }
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("client", &self.client)
            .field("remaining", &self.remaining())
            .finish()
    }
}
