//! Estimates with 95% intervals.

use serde::{Deserialize, Serialize};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_964;

/// A figure from a sample, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure for this sample.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end; `None` when the sample is too small to give one.
    pub high: Option<f64>,
    /// The number of cases.
    pub n: usize,
}

impl Estimate {
    /// The mean of values from 0 to 1, with Wilson's interval. That assumes the greatest variance
    /// that such values can have, so for partial scores it errs on the wide side.
    pub(super) fn share(values: impl Iterator<Item = f64>) -> Option<Self> {
        let (value, values) = mean(values)?;
        let n = values.len() as f64;
        let centre = (value * n + Z * Z / 2.0) / (n + Z * Z);
        let margin = Z * (value * (1.0 - value) * n + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let (low, high) =
            ((centre - margin).clamp(0.0, value), (centre + margin).clamp(value, 1.0));
        Some(Self { value, low, high: Some(high), n: values.len() })
    }

    /// The mean of counts, with Student's interval.
    pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<Self> {
        let (value, values) = mean(values)?;
        let n = values.len();
        let squares: f64 = values.iter().map(|x| (x - value).powi(2)).sum();
        let margin = (n > 1).then(|| student(n - 1) * (squares / (n - 1) as f64 / n as f64).sqrt());
        let low = margin.map_or(0.0, |margin| (value - margin).max(0.0));
        Some(Self { value, low, high: margin.map(|margin| value + margin), n })
    }

    /// A percentile by nearest rank, between the two observations that enclose the true one whatever
    /// the distribution.
    pub(super) fn percentile(percent: usize, values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let (n, p) = (values.len(), percent as f64 / 100.0);
        let value = *values.get((percent * n).div_ceil(100).checked_sub(1)?)?;

        // The number of observations below the true percentile is binomial.
        let (mut low, mut high) = (0.0, None);
        let (mut log_chance, mut at_most) = (n as f64 * (1.0 - p).ln(), 0.0);
        for (below, &observed) in values.iter().enumerate() {
            at_most += log_chance.exp();
            if at_most <= 0.025 {
                low = observed;
            } else if at_most >= 0.975 {
                high = Some(observed);
                break;
            }
            log_chance += ((n - below) as f64 / (below + 1) as f64 * p / (1.0 - p)).ln();
        }
        Some(Self { value, low, high, n })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<(f64, Vec<f64>)> {
    let values: Vec<_> = values.collect();
    (!values.is_empty()).then(|| (values.iter().sum::<f64>() / values.len() as f64, values))
}

/// The t distribution's 97.5th percentile: from a table, then by the Cornish-Fisher expansion.
fn student(degrees: usize) -> f64 {
    let v = degrees as f64;
    let expansion = || {
        Z + (Z.powi(3) + Z) / (4.0 * v)
            + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * v * v)
    };
    [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365]
        .get(degrees - 1)
        .copied()
        .unwrap_or_else(expansion)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(estimate: Option<Estimate>) -> (f64, f64, Option<f64>) {
        let (estimate, round) = (estimate.unwrap(), |x: f64| (x * 100.0).round() / 100.0);
        (round(estimate.value), round(estimate.low), estimate.high.map(round))
    }

    fn one_to(last: u32) -> impl Iterator<Item = f64> {
        (1..=last).map(f64::from)
    }

    #[test]
    fn shares_have_wilsons_interval() {
        let of_ten = |hits| rounded(Estimate::share((0..10).map(|n| f64::from(n < hits))));
        assert_eq!(of_ten(8), (0.8, 0.49, Some(0.94)));
        assert_eq!(of_ten(0), (0.0, 0.0, Some(0.28)));
        assert_eq!(of_ten(10), (1.0, 0.72, Some(1.0)));
    }

    #[test]
    fn means_have_students_interval() {
        assert_eq!(rounded(Estimate::mean(one_to(5))), (3.0, 1.04, Some(4.96)));
        assert_eq!(rounded(Estimate::mean(one_to(20))), (10.5, 7.73, Some(13.27)));
        assert_eq!(rounded(Estimate::mean(one_to(1))), (1.0, 0.0, None));
    }

    #[test]
    fn percentiles_lie_between_order_statistics() {
        assert_eq!(rounded(Estimate::percentile(50, one_to(100))), (50.0, 40.0, Some(61.0)));
        assert_eq!(rounded(Estimate::percentile(50, one_to(10))), (5.0, 2.0, Some(9.0)));
        assert_eq!(rounded(Estimate::percentile(95, one_to(20))), (19.0, 17.0, None));
        assert_eq!(Estimate::percentile(50, one_to(0)), None);
    }
}
