//! The figures as text, for the terminal and for the page.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

use super::{Estimate, Report, Summary};
use crate::rules::shorten;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Percent,
    Mean,
    Whole,
}

pub(super) type Column = (&'static str, Unit, fn(&Summary) -> Option<Estimate>);

pub(super) const COLUMNS: [Column; 10] = [
    ("first try", Unit::Percent, |summary| summary.first_try),
    ("success", Unit::Percent, |summary| summary.success),
    ("exact", Unit::Percent, |summary| summary.exact),
    ("fields", Unit::Percent, |summary| summary.field_accuracy),
    ("repairs", Unit::Mean, |summary| summary.repairs),
    ("calls", Unit::Mean, |summary| summary.calls),
    ("tokens in", Unit::Whole, |summary| summary.input_tokens),
    ("tokens out", Unit::Whole, |summary| summary.output_tokens),
    ("p50 ms", Unit::Whole, |summary| summary.p50_ms),
    ("p95 ms", Unit::Whole, |summary| summary.p95_ms),
];

#[derive(Default, Serialize)]
pub(super) struct Cell {
    pub value: String,
    pub interval: String,
}

impl Cell {
    /// The sample's size is shown when it is not all of the `cases`.
    pub fn new(estimate: Option<Estimate>, unit: Unit, cases: usize) -> Self {
        let Some(Estimate { value, low, high, n }) = estimate else {
            return Self { value: "–".into(), ..Self::default() };
        };
        let number = |x: f64| match unit {
            // Rounding must not turn some into none, or most into all.
            Unit::Percent if x > 0.0 && x < 1.0 => format!("{:.0}", (x * 100.0).clamp(1.0, 99.0)),
            Unit::Percent => format!("{:.0}", x * 100.0),
            Unit::Mean => format!("{x:.2}"),
            Unit::Whole => format!("{x:.0}"),
        };
        let range = match high {
            Some(high) => format!("{}–{}", number(low), number(high)),
            None => format!("≥{}", number(low)),
        };
        Self {
            value: number(value) + if unit == Unit::Percent { "%" } else { "" },
            interval: if n == cases { range } else { format!("{range}\nn={n}") },
        }
    }
}

impl Report {
    pub(super) fn cells(&self, summary: &Summary) -> [Cell; COLUMNS.len()] {
        COLUMNS.map(|(_, unit, figure)| Cell::new(figure(summary), unit, self.cases.len()))
    }

    pub(super) fn caption(&self) -> String {
        let known = self.cases.iter().filter(|case| case.expected.is_some()).count();
        format!(
            "Cases: {}, with an expected value: {known}. Under each figure is its 95% interval. \
             Repairs, calls and tokens are for each case.",
            self.cases.len()
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new();
        table.load_style(presets::UTF8_HORIZONTAL_ONLY);
        let headings = COLUMNS.map(|(heading, ..)| two_lines(heading));
        table.set_header([String::new()].into_iter().chain(headings));
        for summary in &self.summaries {
            let name = two_lines(&shorten(&summary.name, usize::MAX));
            let cells =
                self.cells(summary).map(|cell| format!("{}\n{}", cell.value, cell.interval));
            table.add_row([name].into_iter().chain(cells));
        }
        table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 1)));
        table.column_iter_mut().skip(1).for_each(|c| c.set_cell_alignment(CellAlignment::Right));
        write!(f, "{}\n{}", table.trim_fmt(), self.caption())
    }
}

/// Each row has two lines anyway, and this keeps the table narrow.
fn two_lines(text: &str) -> String {
    text.rsplit_once(' ').map_or(text.to_owned(), |(first, last)| format!("{first}\n{last}"))
}
