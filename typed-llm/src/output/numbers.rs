//! Numbers for the strict reader: the usual short ones in a few instructions, and then the rest.

use super::Reader;
use super::scan::{ShortRun, digits_end, short_run, window};
use crate::rules::{Number, Rules};

/// The powers of ten that an `f64` holds exactly.
static POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// The start of a number: whether it is negative, its short whole part, and the offset after that.
#[cfg_attr(not(debug_assertions), inline(always))]
fn short_start(bytes: &[u8], at: usize) -> Option<(bool, ShortRun, usize)> {
    let text = window::<9>(bytes, at)?;
    let negative = text[0] == b'-';
    let word = text[usize::from(negative)..].first_chunk()?;
    let whole = short_run(word)?;
    let end = at + usize::from(negative) + whole.count;
    (word[0] != b'0' || whole.count == 1).then_some((negative, whole, end))
}

fn is_exponent(byte: u8) -> bool {
    byte | 0x20 == b'e'
}

impl Reader<'_> {
    /// A fraction fails here, and not at the next token, so that an untagged enum tries on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn integer<T: TryFrom<i128> + TryFrom<u128>>(&mut self, rules: &Rules) -> Option<T> {
        let value = match self.short_integer() {
            Some(value) => Number::Int(value.into()),
            None if size_of::<T>() >= 8 => self.long_integer()?,
            None => return None,
        };
        match value {
            _ if !rules.range.admits(value) => None,
            Number::Int(value) => T::try_from(value).ok(),
            Number::Huge(value) => T::try_from(value).ok(),
            Number::Float(_) => None,
        }
    }

    /// Reads an integer of up to 18 digits; on anything else it stays put.
    #[inline(never)]
    fn short_integer(&mut self) -> Option<i64> {
        match short_start(self.bytes(), self.at) {
            Some((negative, whole, end)) if whole.next != b'.' && !is_exponent(whole.next) => {
                self.at = end;
                Some(if negative { -(whole.value as i64) } else { whole.value as i64 })
            }
            _ => self.other_integer(),
        }
    }

    #[inline(never)]
    fn other_integer(&mut self) -> Option<i64> {
        let negative = self.peek()? == b'-';
        let (bytes, first) = (self.bytes(), self.at + usize::from(negative));
        let mut size = 0;
        let end = digits_end(bytes, first, &mut size);
        let has_leading_zero = end - first > 1 && bytes.get(first) == Some(&b'0');
        if !(1..=18).contains(&(end - first))
            || has_leading_zero
            || matches!(bytes.get(end), Some(b'.' | b'e' | b'E'))
        {
            return None;
        }
        self.at = end;
        Some(if negative { -(size as i64) } else { size as i64 })
    }

    #[cold]
    fn long_integer(&mut self) -> Option<Number> {
        let number = self.number()?;
        let text = self.text.get(number.start..number.end)?;
        text.parse().map(Number::Int).or_else(|_| text.parse().map(Number::Huge)).ok()
    }

    #[inline(never)]
    pub(super) fn float(&mut self) -> Option<f64> {
        let bytes = self.bytes();
        let Some((negative, whole, mut end)) = short_start(bytes, self.at) else {
            return self.other_float();
        };
        let (mut size, mut next) = (whole.value as i64 as f64, whole.next);
        if next == b'.' {
            let Some(fraction) = window(bytes, end + 1).and_then(short_run) else {
                return self.other_float();
            };
            // Fourteen digits are exact in an f64, so only the division rounds.
            let power = POWERS_OF_TEN[fraction.count];
            (size, next) = ((size * power + fraction.value as i64 as f64) / power, fraction.next);
            end += 1 + fraction.count;
        }
        if is_exponent(next) {
            return self.other_float();
        }
        self.at = end;
        Some(if negative { -size } else { size })
    }

    #[inline(never)]
    fn other_float(&mut self) -> Option<f64> {
        let number = self.number()?;
        // Both operands are exact here, so one rounding gives what `str::parse` does (Clinger).
        if number.digit_count <= 15
            && let Some(power) =
                POWERS_OF_TEN.get(usize::try_from(number.exponent.unsigned_abs()).ok()?)
        {
            let digits = number.digits as i64 as f64;
            let size = if number.exponent < 0 { digits / power } else { digits * power };
            return Some(if number.negative { -size } else { size });
        }
        self.text
            .get(number.start..number.end)?
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    }
}
