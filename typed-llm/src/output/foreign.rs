//! Types that are written as a string in a syntax of their own, and decimals.

use super::{LlmOutput, MapKey, Reader, check};
use crate::rules::{Format, Rules};
use crate::shape::{Kind, Shape, Syntax};

/// Implements the trait for a type that `FromStr` reads from a string of the given syntax.
macro_rules! from_str {
    ($type:ty, $format:ident) => {
        from_str!(
            $type,
            Syntax::Format(Format::$format),
            |text| Format::$format.matches(text),
            str::parse::<Self>
        );
    };
    ($type:ty, $pattern:expr, $description:expr) => {
        from_str!(
            $type,
            Syntax::Other { pattern: $pattern, description: $description },
            |text| {
                static CELL: crate::rules::PatternCell = crate::rules::PatternCell::new();
                crate::rules::Pattern { source: $pattern, cell: || &CELL }.matches(text)
            },
            str::parse::<Self>
        );
    };
    ($type:ty, $syntax:expr, $fits:expr, $parse:expr) => {
        impl LlmOutput for $type {
            type Partial = String;

            const SHAPE: &'static Shape =
                &Shape { check: Some(check::<Self>), ..Shape::of(Kind::Formatted($syntax)) };

            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
                let fits: fn(&str) -> bool = $fits;
                let text = reader.string().filter(|text| reader.admits(text, rules))?;
                if !fits(&text) {
                    return reader.accept(Err(format!("must be {}", $syntax.describe())));
                }
                reader.accept($parse(&text))
            }
        }

        impl MapKey for $type {}
    };
}

from_str!(std::net::Ipv4Addr, Ipv4);
from_str!(std::net::Ipv6Addr, Ipv6);

#[cfg(feature = "uuid")]
from_str!(uuid::Uuid, Uuid);

// A `Url` serialises characters that RFC 3986 lacks, such as `|`, so its own parser has the say.
#[cfg(feature = "url")]
from_str!(url::Url, Syntax::Format(Format::Uri), |_| true, str::parse::<Self>);

#[cfg(any(feature = "chrono", feature = "jiff"))]
mod calendar {
    use super::*;

    // The patterns keep out an offset, which these types would drop.
    macro_rules! civil {
        ($date:ty, $time:ty, $date_time:ty) => {
            from_str!($date, Date);
            from_str!(
                $time,
                r"^[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?$",
                "a time as HH:MM:SS, with no offset"
            );
            from_str!(
                $date_time,
                r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?$",
                "a date and time as YYYY-MM-DDTHH:MM:SS, with no offset"
            );
        };
    }

    #[cfg(feature = "chrono")]
    civil!(chrono::NaiveDate, chrono::NaiveTime, chrono::NaiveDateTime);
    #[cfg(feature = "chrono")]
    from_str!(chrono::DateTime<chrono::Utc>, DateTime);
    #[cfg(feature = "chrono")]
    from_str!(chrono::DateTime<chrono::FixedOffset>, DateTime);

    #[cfg(feature = "jiff")]
    civil!(jiff::civil::Date, jiff::civil::Time, jiff::civil::DateTime);
    #[cfg(feature = "jiff")]
    from_str!(jiff::Timestamp, DateTime);
    #[cfg(feature = "jiff")]
    from_str!(
        jiff::ZonedDateTime,
        r"^[0-9]{4}-.+\[.+\]$",
        "a date, time and zone as YYYY-MM-DDTHH:MM:SS+HH:MM[Area/City]"
    );
    #[cfg(feature = "jiff")]
    from_str!(jiff::Span, r"^-?P[0-9.YMWDTHS]+$", "an ISO 8601 duration such as P1DT2H");
    #[cfg(feature = "jiff")]
    from_str!(jiff::SignedDuration, r"^-?PT[0-9.HMS]+$", "an ISO 8601 duration such as PT2H30M");
}

#[cfg(feature = "rust_decimal")]
mod decimal {
    use rust_decimal::Decimal;

    use super::*;
    use crate::output::is_json_number;
    use crate::rules::Numeral;

    impl LlmOutput for Decimal {
        type Partial = String;

        const SHAPE: &'static Shape =
            &Shape { check: Some(check::<Self>), ..Shape::of(Kind::Decimal) };

        fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
            let text = match reader.peek()? {
                b'"' => reader.string().filter(|text| is_json_number(text))?,
                _ => reader
                    .number()
                    .and_then(|number| reader.text.get(number.start..number.end))?
                    .into(),
            };
            let numeral = Numeral::new(&text).filter(|numeral| numeral.is_within(&rules.range))?;
            reader.accept(
                exactly(numeral).ok_or("must fit in 28 significant digits and 28 decimal places"),
            )
        }
    }

    /// `Decimal`'s own parser of exponents rounds what does not fit.
    fn exactly(numeral: Numeral<'_>) -> Option<Decimal> {
        let (mut digits, mut exponent) = numeral.to_scaled()?;
        if digits == 0 {
            exponent = exponent.clamp(-28, 0);
        } else if exponent > 0 {
            digits = digits.checked_mul(10i128.checked_pow(exponent.try_into().ok()?)?)?;
            exponent = 0;
        }
        loop {
            match Decimal::try_from_i128_with_scale(digits, (-exponent).try_into().ok()?) {
                Ok(value) => return Some(value),
                Err(_) if exponent < 0 && digits % 10 == 0 => {
                    (digits, exponent) = (digits / 10, exponent + 1)
                }
                Err(_) => return None,
            }
        }
    }
}
