//! Numbers, booleans, characters and strings.

use std::num::NonZero;

use super::tokens::scan_digits;
use super::{Builder, LlmOutput, MapKey, Reader, Seed, View};
use crate::rules::{Number, Rules};
use crate::shape::{Integer, Kind, Shape};

/// The powers of ten that an `f64` holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

impl Reader<'_> {
    #[inline(always)]
    fn integer<T: TryFrom<i128> + TryFrom<u128>>(&mut self, rules: &Rules) -> Option<T> {
        let negative = self.peek()? == b'-';
        let (bytes, first) = (self.bytes(), self.at + usize::from(negative));
        let mut size = 0;
        let end = scan_digits(bytes, first, &mut size);
        let count = end - first;
        if count == 0 || (count > 1 && bytes.get(first) == Some(&b'0')) {
            return None;
        }
        // An untagged enum must see the failure here, to try its next variant.
        if matches!(bytes.get(end), Some(b'.' | b'e' | b'E')) {
            return None;
        }
        let start = std::mem::replace(&mut self.at, end);
        let value = match count {
            ..=19 => Number::Int(if negative { -i128::from(size) } else { i128::from(size) }),
            _ => long_integer(self.text.get(start..end)?)?,
        };
        match value {
            _ if !rules.range.admits(value) => None,
            Number::Int(value) => T::try_from(value).ok(),
            Number::Huge(value) => T::try_from(value).ok(),
            Number::Float(_) => None,
        }
    }

    #[inline]
    fn float(&mut self) -> Option<f64> {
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

#[cold]
fn long_integer(text: &str) -> Option<Number> {
    text.parse().map(Number::Int).or_else(|_| text.parse().map(Number::Huge)).ok()
}

macro_rules! scalar_builder {
    ($type:ty, $value:ident => $view:expr) => {
        impl Builder for $type {
            fn begin(seed: Seed<'_>) -> Option<Self> {
                let (Seed::Scalar(text) | Seed::Text(text)) = seed else { return None };
                text.parse().ok()
            }

            fn view(&self) -> View<'_> {
                let $value = *self;
                $view
            }
        }
    };
}

macro_rules! integers {
    ($view:ident: $($type:ty)*) => {$(
        scalar_builder!($type, value => View::$view(value as _));

        impl LlmOutput for $type {
            type Partial = Self;

            const SHAPE: &'static Shape =
                &Shape::of(Kind::Integer(Integer { min: Self::MIN as i128, max: Self::MAX as u128, nonzero: false }));

            #[inline(always)]
            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
                reader.integer(rules)
            }
        }

        impl LlmOutput for NonZero<$type> {
            type Partial = $type;

            const SHAPE: &'static Shape = &Shape::of(Kind::Integer(Integer {
                min: Self::MIN.get() as i128,
                max: Self::MAX.get() as u128,
                nonzero: true,
            }));

            #[inline]
            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
                Self::new(reader.integer(rules)?)
            }
        }

        impl MapKey for $type {}
        impl MapKey for NonZero<$type> {}
    )*};
}

integers!(Signed: i8 i16 i32 i64 i128 isize);
integers!(Unsigned: u8 u16 u32 u64 u128 usize);
scalar_builder!(f32, value => View::F32(value));
scalar_builder!(f64, value => View::F64(value));
scalar_builder!(bool, value => View::Bool(value));
scalar_builder!(char, value => View::Char(value));

impl LlmOutput for f64 {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::F64);

    #[inline(always)]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        reader.float().filter(|&value| rules.range.admits(Number::Float(value)))
    }
}

impl LlmOutput for f32 {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::F32);

    #[inline]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        reader.peek()?;
        let start = reader.at;
        // The range is met by the number as written: as an f32, 0.1 would be above 0.1.
        let wide = f64::read(reader, rules)?;
        // Rounding twice can differ from rounding once only on a tie between two f32s.
        let is_tie = wide.to_bits() & 0x1FFF_FFFF == 0x1000_0000;
        let is_subnormal = wide.abs() < f64::from(Self::MIN_POSITIVE);
        let value = if is_tie || is_subnormal {
            reader.text.get(start..reader.at)?.parse().ok()?
        } else {
            wide as Self
        };
        value.is_finite().then_some(value)
    }
}

impl LlmOutput for bool {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::Bool);

    #[inline]
    fn read(reader: &mut Reader<'_>, _: &Rules) -> Option<Self> {
        reader.literal(b"true").map(|()| true).or_else(|| reader.literal(b"false").map(|()| false))
    }
}

impl LlmOutput for char {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::Char);

    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        reader.string().filter(|text| reader.admits(text, rules))?.parse().ok()
    }
}

impl MapKey for char {}

impl LlmOutput for String {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::Text);

    #[inline(always)]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        reader.owned_string().filter(|text| reader.admits(text, rules))
    }
}

impl Reader<'_> {
    #[inline]
    fn owned_string(&mut self) -> Option<String> {
        Some(self.string()?.into_owned())
    }
}

impl MapKey for String {}

impl Builder for String {
    fn begin(seed: Seed<'_>) -> Option<Self> {
        if let Seed::Text(text) = seed { Some(text.to_owned()) } else { None }
    }

    fn view(&self) -> View<'_> {
        View::Text(self)
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        Some(self)
    }
}

impl LlmOutput for () {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::Null);

    fn read(reader: &mut Reader<'_>, _: &Rules) -> Option<Self> {
        reader.null()
    }
}

impl Builder for () {
    fn begin(_: Seed<'_>) -> Option<Self> {
        Some(())
    }

    fn view(&self) -> View<'_> {
        View::Empty
    }
}
