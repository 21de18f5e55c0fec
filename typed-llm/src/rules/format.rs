//! The string formats of JSON Schema that the parser enforces.

use std::net::{Ipv4Addr, Ipv6Addr};

use chrono::{DateTime, Timelike};
use email_address::{EmailAddress, Options};

/// The value of `#[llm(format = "...")]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An address with no display name.
    Email,
    /// An absolute URI (RFC 3986).
    Uri,
    /// A hyphenated UUID.
    Uuid,
    /// An RFC 3339 date.
    Date,
    /// An RFC 3339 time, with its offset.
    Time,
    /// An RFC 3339 date and time, with its offset.
    DateTime,
    /// A dotted IPv4 address.
    Ipv4,
    /// An IPv6 address.
    Ipv6,
}

impl Format {
    /// The name that JSON Schema gives it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Email => "email",
            Self::Uri => "uri",
            Self::Uuid => "uuid",
            Self::Date => "date",
            Self::Time => "time",
            Self::DateTime => "date-time",
            Self::Ipv4 => "ipv4",
            Self::Ipv6 => "ipv6",
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Email => "an email address",
            Self::Uri => "an absolute URI",
            Self::Uuid => "a hyphenated UUID",
            Self::Date => "a date as YYYY-MM-DD",
            Self::Time => "a time as HH:MM:SS with Z or an offset",
            Self::DateTime => "a date and time as YYYY-MM-DDTHH:MM:SS with Z or an offset",
            Self::Ipv4 => "an IPv4 address",
            Self::Ipv6 => "an IPv6 address",
        }
    }

    /// Whether `text` is in this format.
    pub fn matches(self, text: &str) -> bool {
        match self {
            Self::Email => {
                EmailAddress::parse_with_options(text, Options::default().without_display_text())
                    .is_ok()
            }
            Self::Uri => fluent_uri::Uri::parse(text).is_ok(),
            Self::Uuid => text.parse::<uuid::fmt::Hyphenated>().is_ok(),
            Self::Date => text.len() == 10 && is_date_time(&[text, "T00:00:00Z"].concat()),
            Self::Time => is_date_time(&["2000-01-01T", text].concat()),
            Self::DateTime => is_date_time(text),
            Self::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
        }
    }
}

/// chrono also takes a space for the `T`, a Unicode minus, and a leap second in any minute.
fn is_date_time(text: &str) -> bool {
    let Ok(moment) = DateTime::parse_from_rfc3339(text) else { return false };
    let utc = moment.naive_utc();
    let misplaced_leap =
        utc.nanosecond() >= 1_000_000_000 && (utc.hour(), utc.minute()) != (23, 59);
    text.is_ascii() && !text.contains(' ') && !misplaced_leap
}
