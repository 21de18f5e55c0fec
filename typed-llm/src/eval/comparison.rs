//! Runs each contender on each case.

use std::fmt;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

use super::{CaseReport, Report, Score, Trial};
use crate::{Attempt, AttemptOutcome, Extractor, Input, LlmOutput, Strategy};

/// An input, with the right value if it is known.
#[derive(Debug, Clone)]
pub struct Case<T> {
    input: Input,
    expected: Option<T>,
}

impl<T> Case<T> {
    /// A case that counts towards success, cost and latency, but not accuracy.
    pub fn new(input: impl Into<Input>) -> Self {
        Self { input: input.into(), expected: None }
    }

    /// Gives the right value, so that the case counts towards accuracy too.
    #[must_use]
    pub fn expect(self, value: T) -> Self {
        Self { expected: Some(value), ..self }
    }
}

/// Cases, and the extractors to compare on them.
#[must_use]
pub struct Comparison<'a, T> {
    cases: Vec<Case<T>>,
    contenders: Vec<(String, Extractor<'a, T>)>,
    concurrency: usize,
}

impl<'a, T: LlmOutput + PartialEq + Serialize + Send + Sync> Comparison<'a, T> {
    /// A comparison with no contenders yet.
    pub fn new(cases: impl IntoIterator<Item = Case<T>>) -> Self {
        Self { cases: cases.into_iter().collect(), contenders: Vec::new(), concurrency: 1 }
    }

    /// Adds one extractor: any model, strategy, prompt and options.
    pub fn contender(mut self, name: impl Into<String>, extractor: Extractor<'a, T>) -> Self {
        self.contenders.push((name.into(), extractor));
        self
    }

    /// Adds the extractor once for each strategy, named after its model and the strategy.
    pub fn strategies(
        self,
        extractor: &Extractor<'a, T>,
        strategies: impl IntoIterator<Item = Strategy>,
    ) -> Self {
        let model = format!("{}:{}", extractor.client().provider(), extractor.client().model());
        strategies.into_iter().fold(self, |comparison, strategy| {
            comparison
                .contender(format!("{model} {strategy}"), extractor.clone().strategy(strategy))
        })
    }

    /// How many cases run at once. The default is 1, since a busy server's queue would count as latency.
    pub fn concurrency(self, cases: usize) -> Self {
        Self { concurrency: cases.max(1), ..self }
    }

    /// Runs the contenders one after another. A failed extraction is a result like any other.
    ///
    /// # Errors
    ///
    /// A value of `T` has no JSON form.
    pub async fn run(self) -> Result<Report, serde_json::Error> {
        let describe = |case: &Case<T>| {
            let expected = case.expected.as_ref().map(to_json).transpose()?;
            Ok(CaseReport { input: case.input.text(), expected, trials: Vec::new() })
        };
        let mut cases =
            self.cases.iter().map(describe).collect::<Result<Vec<_>, serde_json::Error>>()?;
        for (_, extractor) in &self.contenders {
            let trials: Vec<_> = stream::iter(0..cases.len())
                .map(|index| trial(extractor, &self.cases[index]))
                .buffered(self.concurrency)
                .try_collect()
                .await?;
            cases.iter_mut().zip(trials).for_each(|(case, trial)| case.trials.push(trial));
        }
        Ok(Report::new(self.contenders.into_iter().map(|(name, _)| name), cases))
    }
}

async fn trial<T>(extractor: &Extractor<'_, T>, case: &Case<T>) -> Result<Trial, serde_json::Error>
where
    T: LlmOutput + PartialEq + Serialize + Send + Sync,
{
    let start = Instant::now();
    let result = extractor.run(case.input.clone()).detailed().await;
    let latency_ms = start.elapsed().as_secs_f64() * 1e3;

    let (attempts, usage) = match &result {
        Ok(extraction) => (&extraction.attempts[..], extraction.usage),
        Err(error) => (error.attempts(), error.usage()),
    };
    let answer = result.as_ref().ok().map(|extraction| &extraction.value);
    let value = answer.map(to_json).transpose()?;
    let score = match &case.expected {
        Some(expected) => {
            Some(Score::new(&to_json(expected)?, value.as_ref(), answer == Some(expected)))
        }
        None => None,
    };
    let before_last = &attempts[..attempts.len().saturating_sub(1)];
    let sent_back = |outcome: &AttemptOutcome| {
        matches!(outcome, AttemptOutcome::Invalid(_) | AttemptOutcome::Doubted)
    };
    Ok(Trial {
        value,
        error: result.as_ref().err().map(ToString::to_string),
        replies: attempts.iter().filter_map(Attempt::raw).collect(),
        score,
        repairs: before_last.iter().filter(|attempt| sent_back(&attempt.outcome)).count(),
        calls: attempts.len(),
        usage,
        latency_ms,
    })
}

/// By way of text, since `to_value` would show the `f32` 0.1 as 0.10000000149011612.
fn to_json(value: &impl Serialize) -> Result<Value, serde_json::Error> {
    serde_json::from_str(&serde_json::to_string(value)?)
}

impl<T> fmt::Debug for Comparison<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.contenders.iter().map(|(name, _)| name).collect();
        f.debug_struct("Comparison")
            .field("cases", &self.cases.len())
            .field("contenders", &names)
            .finish_non_exhaustive()
    }
}
