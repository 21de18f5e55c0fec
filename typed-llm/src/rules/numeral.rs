//! A number as written, for exact arithmetic on its digits.

use std::cmp::Ordering;

use super::{Number, Range};

/// A decimal numeral: an optional sign, digits with an optional point, an optional exponent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeral<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: i64,
}

impl<'a> Numeral<'a> {
    /// Wider than JSON: `+5`, `.5`, `5.` and `007` are numerals too.
    pub fn new(text: &'a str) -> Option<Self> {
        let (negative, rest) = split_sign(text);
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let exponent = match rest.strip_prefix(['e', 'E']).map(split_sign) {
            Some((negative, digits)) if !digits.is_empty() && split_digits(digits).1.is_empty() => {
                let size = digits.parse::<u32>().map_or(i64::from(u32::MAX), i64::from);
                if negative { -size } else { size }
            }
            None if rest.is_empty() => 0,
            _ => return None,
        };
        (whole.len() + fraction.len() > 0).then_some(Self { negative, whole, fraction, exponent })
    }

    pub fn has_leading_zero(&self) -> bool {
        self.whole.len() > 1 && self.whole.starts_with('0')
    }

    /// The digits from the first that is not zero, and how many of them precede the point.
    fn significant(&self) -> (impl Iterator<Item = u8>, i64) {
        let digits = self.whole.bytes().chain(self.fraction.bytes());
        let zeros = digits.clone().take_while(|&digit| digit == b'0').count();
        (digits.skip(zeros), self.whole.len() as i64 - zeros as i64 + self.exponent)
    }

    fn sign(&self) -> i8 {
        match self.significant().0.next() {
            None => 0,
            Some(_) if self.negative => -1,
            Some(_) => 1,
        }
    }

    pub fn is_whole(&self) -> bool {
        let (digits, point) = self.significant();
        digits.skip(usize::try_from(point.max(0)).unwrap_or(usize::MAX)).all(|digit| digit == b'0')
    }

    /// The value, if it is whole and within 128 bits.
    pub fn to_integer(self) -> Option<Number> {
        if self.sign() == 0 {
            return Some(Number::Int(0));
        }
        let (mut digits, point) = self.significant();
        let mut size = 0u128;
        for _ in 0..point {
            size = size
                .checked_mul(10)?
                .checked_add(u128::from(digits.next().unwrap_or(b'0') - b'0'))?;
        }
        if digits.any(|digit| digit != b'0') {
            return None;
        }
        if self.negative {
            0i128.checked_sub_unsigned(size).map(Number::Int)
        } else {
            Some(Number::unsigned(size))
        }
    }

    /// The digits as one integer, and the power of ten that scales it.
    #[cfg(feature = "rust_decimal")]
    pub fn to_scaled(self) -> Option<(i128, i64)> {
        let mut digits = self.significant().0;
        let size = digits.try_fold(0i128, |size, digit| {
            size.checked_mul(10)?.checked_add(i128::from(digit - b'0'))
        })?;
        Some((if self.negative { -size } else { size }, self.exponent - self.fraction.len() as i64))
    }

    pub fn compare(&self, other: &Numeral<'_>) -> Ordering {
        let sign = self.sign();
        if sign != other.sign() || sign == 0 {
            return sign.cmp(&other.sign());
        }
        let ((mut ours, our_point), (mut theirs, their_point)) =
            (self.significant(), other.significant());
        let mut order = our_point.cmp(&their_point);
        while order.is_eq() {
            match (ours.next(), theirs.next()) {
                (None, None) => break,
                (a, b) => order = a.unwrap_or(b'0').cmp(&b.unwrap_or(b'0')),
            }
        }
        if self.negative { order.reverse() } else { order }
    }

    pub fn is_within(&self, range: &Range) -> bool {
        range.admits_by(|bound| Some(self.compare(&Numeral::new(&bound.to_string())?)))
    }

    /// Appends the same digits in JSON's syntax.
    pub fn write_json(&self, out: &mut String) {
        if self.negative {
            out.push('-');
        }
        let whole = self.whole.trim_start_matches('0');
        out.push_str(if whole.is_empty() { "0" } else { whole });
        if !self.fraction.is_empty() {
            out.push('.');
            out.push_str(self.fraction);
        }
        if self.exponent != 0 {
            out.push('e');
            out.push_str(&self.exponent.to_string());
        }
    }
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
