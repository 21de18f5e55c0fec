//! Numbers, booleans, characters and strings.

use std::num::NonZero;

use super::{Builder, LlmOutput, MapKey, Reader, Seed, View};
use crate::rules::{Number, Rules};
use crate::shape::{Integer, Kind, Shape};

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

            #[cfg_attr(not(debug_assertions), inline(always))]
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        let value = reader.float()?;
        if rules.range.admits(Number::Float(value)) { Some(value) } else { None }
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
        let value = reader.peek()? == b't';
        let word = *reader.bytes().get(reader.at + usize::from(!value)..)?.first_chunk()?;
        let is_whole = word == if value { *b"true" } else { *b"alse" }
            && (value || reader.bytes()[reader.at] == b'f');
        reader.at += 5 - usize::from(value);
        is_whole.then_some(value)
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        let text = reader.owned_string()?;
        if reader.admits(&text, rules) { Some(text) } else { None }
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
