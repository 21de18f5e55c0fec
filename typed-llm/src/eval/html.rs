//! The report as one page.

use std::collections::BTreeSet;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::{Value, json};

use super::table::{COLUMNS, Cell, Unit};
use super::{CaseReport, Estimate, Report, Summary, Trial};

/// A browser stalls on more; the JSON has them all.
const MAX_ROWS: usize = 200;
const MAX_CHARS: usize = 4_000;

impl Report {
    /// One self-contained page: the table, a chart, each field's accuracy, and the failures side by
    /// side. It has no script and loads nothing. It quotes inputs and replies, all as text.
    pub fn html(&self) -> String {
        let failing: Vec<_> = self
            .cases
            .iter()
            .zip(1..)
            .filter(|(case, _)| !case.trials.iter().all(Trial::passed))
            .collect();
        let failures: Vec<_> =
            failing.iter().take(MAX_ROWS).map(|(case, n)| failure(case, *n)).collect();
        let rows: Vec<_> = self.summaries.iter().map(|summary| self.cells(summary)).collect();
        let page = context! {
            caption => self.caption(),
            names => Serde(self.summaries.iter().map(|summary| &summary.name).collect::<Vec<_>>()),
            headings => Serde(COLUMNS.map(|(heading, ..)| heading)),
            rows => Serde(rows),
            panels => Serde(self.panels()),
            fields => Serde(self.field_rows()),
            failing => failing.len(),
            failures => Serde(failures),
        };
        // The name's ending turns on HTML escaping.
        Environment::new()
            .render_named_str("report.html", include_str!("report.html"), page)
            .expect("the template fits its data")
    }

    /// A bar for each contender, for each share and for the latency.
    fn panels(&self) -> Vec<Value> {
        let charted = COLUMNS
            .iter()
            .filter(|(title, unit, _)| *unit == Unit::Percent || title.ends_with("ms"));
        let panels = charted.filter_map(|&(title, unit, figure)| {
            let ends = self.summaries.iter().filter_map(figure).map(|e| e.high.unwrap_or(e.value));
            let longest = ends.reduce(f64::max)?.max(f64::MIN_POSITIVE);
            let full = if unit == Unit::Percent { 1.0 } else { longest };
            let percent = |x: f64| (x / full * 1000.0).round() / 10.0;
            let bar = |summary: &Summary| {
                let ends = figure(summary).map(|Estimate { value, low, high, .. }| {
                    [value, low, high.unwrap_or(full) - low].map(percent)
                });
                let label = Cell::new(figure(summary), unit, self.cases.len()).value;
                let open = figure(summary).is_some_and(|estimate| estimate.high.is_none());
 json!({ "label": label, "ends": ends, "open": open })
            };
            Some(json!({ "title": title, "bars": self.summaries.iter().map(bar).collect::<Vec<_>>() }))
        });
        panels.collect()
    }

    fn field_rows(&self) -> Vec<Value> {
        let fields: BTreeSet<_> = self.summaries.iter().flat_map(|s| s.fields.keys()).collect();
        let row = |field: &String| {
            let cell = |s: &Summary| {
                Cell::new(s.fields.get(field).copied(), Unit::Percent, self.cases.len())
            };
            json!({ "name": field, "cells": self.summaries.iter().map(cell).collect::<Vec<_>>() })
        };
        fields.into_iter().take(MAX_ROWS).map(row).collect()
    }
}

fn failure(case: &CaseReport, number: usize) -> Value {
    let pretty = |value: &Value| excerpt(&format!("{value:#}"));
    let trial = |trial: &Trial| {
        let mismatches = trial.score.iter().flat_map(|score| &score.mismatches).take(MAX_ROWS);
        let mismatches: Vec<_> = mismatches
            .map(|m| json!({ "path": m.path, "expected": pretty(&m.expected), "actual": pretty(&m.actual) }))
            .collect();
        json!({
            "passed": trial.passed(),
            "error": trial.error.as_deref().map(excerpt),
            "mismatches": mismatches,
            "replies": trial.replies.iter().map(|reply| excerpt(reply)).collect::<Vec<_>>(),
        })
    };
    json!({
        "number": number,
        "input": excerpt(&case.input),
        "expected": case.expected.as_ref().map(|value| excerpt(&value.to_string())),
        "trials": case.trials.iter().map(trial).collect::<Vec<_>>(),
    })
}

fn excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}… ({} bytes in all)", &text[..end], text.len()),
        None => text.to_owned(),
    }
}
