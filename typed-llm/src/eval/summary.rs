//! One contender's figures over all cases.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Estimate, Trial};

/// One contender's figures. Each is `None` when no case counts towards it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The contender's name.
    pub name: String,
    /// The share of cases with a valid value and no repair.
    pub first_try: Option<Estimate>,
    /// The share of cases with a valid value in the end.
    pub success: Option<Estimate>,
    /// Of the cases with an expected value, the share that got just that.
    pub exact: Option<Estimate>,
    /// The mean of [`Score::accuracy`](super::Score::accuracy) over those cases.
    pub field_accuracy: Option<Estimate>,
    /// For each field, the share of the cases that have it in which it was right.
    pub fields: BTreeMap<String, Estimate>,
    /// Repairs for each case.
    pub repairs: Option<Estimate>,
    /// Calls for each case.
    pub calls: Option<Estimate>,
    /// Input tokens for each case.
    pub input_tokens: Option<Estimate>,
    /// Output tokens for each case.
    pub output_tokens: Option<Estimate>,
    /// The median latency in milliseconds, of the cases in which the model replied.
    pub p50_ms: Option<Estimate>,
    /// The 95th percentile of the same.
    pub p95_ms: Option<Estimate>,
}

impl Summary {
    pub(super) fn new(name: String, trials: &[&Trial]) -> Self {
        let share =
            |test: fn(&Trial) -> bool| Estimate::share(trials.iter().map(|t| test(t).into()));
        let mean = |count: fn(&Trial) -> f64| Estimate::mean(trials.iter().map(|t| count(t)));
        let scores = || trials.iter().filter_map(|trial| trial.score.as_ref());
        // A request that is refused at once would make a useless contender look fast.
        let latencies = || trials.iter().filter(|t| !t.replies.is_empty()).map(|t| t.latency_ms);

        let mut by_field = BTreeMap::<&String, Vec<f64>>::new();
        for (field, &right) in scores().flat_map(|score| &score.fields) {
            by_field.entry(field).or_default().push(right.into());
        }
        let fields = by_field.into_iter().filter_map(|(field, marks)| {
            Some((field.clone(), Estimate::share(marks.into_iter())?))
        });
        Self {
            name,
            first_try: share(|trial| trial.value.is_some() && trial.repairs == 0),
            success: share(|trial| trial.value.is_some()),
            exact: Estimate::share(scores().map(|score| score.exact.into())),
            field_accuracy: Estimate::share(scores().map(|score| score.accuracy)),
            fields: fields.collect(),
            repairs: mean(|trial| trial.repairs as f64),
            calls: mean(|trial| trial.calls as f64),
            input_tokens: mean(|trial| trial.usage.input as f64),
            output_tokens: mean(|trial| trial.usage.output as f64),
            p50_ms: Estimate::percentile(50, latencies()),
            p95_ms: Estimate::percentile(95, latencies()),
        }
    }
}
