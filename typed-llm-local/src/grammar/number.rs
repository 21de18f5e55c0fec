//! JSON numbers, and their range.

use serde_json::Value;

use super::Source;

pub struct Bounds {
    min: f64,
    max: f64,
    integer: bool,
}

impl Bounds {
    pub fn new(schema: &Value, integer: bool) -> Self {
        let bound = |key: &str| schema[key].as_f64();
        let lower = [bound("minimum"), bound("exclusiveMinimum").map(f64::next_up)];
        let upper = [bound("maximum"), bound("exclusiveMaximum").map(f64::next_down)];
        let min = lower.into_iter().flatten().fold(f64::NEG_INFINITY, f64::max);
        let max = upper.into_iter().flatten().fold(f64::INFINITY, f64::min);
        if integer {
            Self { min: min.ceil(), max: max.floor(), integer }
        } else {
            Self { min, max, integer }
        }
    }

    /// `text` and `byte`, if a number can begin so.
    ///
    /// The range steers only how a number begins. One that the source holds, or that grows out of
    /// range, is let through: turning 300 into 30 would hide a fault that the caller can report.
    pub fn advance(&self, text: &str, byte: u8, source: &Source) -> Option<String> {
        let after_digit = text.ends_with(|c: char| c.is_ascii_digit());
        let fits = match byte {
            b'0'..=b'9' => text != "0" && text != "-0",
            b'-' => text.is_empty() || text.ends_with('e'),
            b'+' => text.ends_with('e'),
            b'.' => after_digit && !text.contains(['.', 'e']),
            b'e' => {
                after_digit
                    && !text.contains('e')
                    && !self.integer
                    && self.min <= 0.0
                    && self.max > 1e30
            }
            _ => false,
        };
        let text = fits.then(|| format!("{text}{}", char::from(byte)))?;
        let steered = self.has_form(&text) && (self.began_in_range(&text) || self.can_reach(&text));
        (steered || source.number_from(&text).is_some()).then_some(text)
    }

    pub fn is_complete(&self, text: &str, source: &Source) -> bool {
        let steered = self.has_form(text) && self.began_in_range(text);
        text.ends_with(|c: char| c.is_ascii_digit())
            && (steered || source.number_from(text) == Some(text))
    }

    fn has_form(&self, text: &str) -> bool {
        !(self.integer && text.contains('.'))
    }

    fn began_in_range(&self, text: &str) -> bool {
        let in_range = |value: f64| (self.min..=self.max).contains(&value);
        (1..=text.len()).any(|length| text[..length].parse().is_ok_and(in_range))
    }

    /// Whether more digits can bring `text` into range.
    fn can_reach(&self, text: &str) -> bool {
        let (digits, min, max) = match text.strip_prefix('-') {
            Some(_) if self.min >= 0.0 => return false,
            Some(digits) => (digits, -self.max, -self.min),
            None => (text, self.min, self.max),
        };
        let Ok(value) = digits.parse::<f64>() else { return true };
        let overlaps = |low: f64, width: f64| low <= max && (low >= min || low + width > min);
        match digits.split_once('.') {
            Some((_, fraction)) => {
                overlaps(value, 0.1f64.powi(fraction.len() as i32) * (1.0 - 1e-9))
            }
            None if value == 0.0 => overlaps(0.0, 1.0),
            None => {
                (0..40).map(|more| 10f64.powi(more)).any(|scale| overlaps(value * scale, scale))
            }
        }
    }
}
