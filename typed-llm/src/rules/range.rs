//! Bounds on numbers, compared without rounding.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Bound;

/// A bound of a [`Range`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole number.
    Int(i128),
    /// A whole number above `i128::MAX`.
    Huge(u128),
    /// A finite float.
    Float(f64),
}

impl Number {
    /// `value`, as `Int` where it fits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn unsigned(value: u128) -> Self {
        if value > i128::MAX as u128 { Self::Huge(value) } else { Self::Int(value as i128) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Huge(a), Self::Huge(b)) => Some(a.cmp(&b)),
            (Self::Int(_), Self::Huge(_)) => Some(Ordering::Less),
            (Self::Huge(_), Self::Int(_)) => Some(Ordering::Greater),
            (Self::Float(a), b) => a.partial_cmp(&b.to_f64()),
            (Self::Int(a), Self::Float(b)) => {
                Some(a.cmp(&(b as i128)).then(0.0.partial_cmp(&b.fract())?))
            }
            (Self::Huge(a), Self::Float(b)) => Some(a.cmp(&(b as u128))),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Huge(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Huge(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
        }
    }
}

/// The numbers that a field allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The lower bound.
    pub min: Bound<Number>,
    /// The upper bound.
    pub max: Bound<Number>,
}

impl Range {
    /// Any number.
    pub const ANY: Self = Self { min: Bound::Unbounded, max: Bound::Unbounded };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_any(&self) -> bool {
        matches!((self.min, self.max), (Bound::Unbounded, Bound::Unbounded))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn admits(&self, value: Number) -> bool {
        self.admits_by(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |bound| value.compare(bound),
        )
    }

    /// `compare` orders the value against a bound.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn admits_by(&self, compare: impl Fn(Number) -> Option<Ordering>) -> bool {
        let above = match self.min {
            Bound::Unbounded => true,
            Bound::Included(min) => compare(min).is_some_and(Ordering::is_ge),
            Bound::Excluded(min) => compare(min).is_some_and(Ordering::is_gt),
        };
        above
            && match self.max {
                Bound::Unbounded => true,
                Bound::Included(max) => compare(max).is_some_and(Ordering::is_le),
                Bound::Excluded(max) => compare(max).is_some_and(Ordering::is_lt),
            }
    }
}

/// Continues "a number": " from 0 to 10", " above 0", or nothing.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (Bound::Included(min), Bound::Included(max)) => {
                return write!(f, " from {min} to {max}");
            }
            (Bound::Included(min), _) => write!(f, " of at least {min}")?,
            (Bound::Excluded(min), _) => write!(f, " above {min}")?,
            (Bound::Unbounded, _) => {}
        }
        let first = self.min == Bound::Unbounded;
        match self.max {
            Bound::Included(max) => {
                write!(f, " {} at most {max}", if first { "of" } else { "and" })
            }
            Bound::Excluded(max) => write!(f, " {}below {max}", if first { "" } else { "and " }),
            Bound::Unbounded => Ok(()),
        }
    }
}
