//! The string formats of JSON Schema that the parser enforces.

mod grammar {
    typed_llm_macros::format_grammar!();
}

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
            Self::Email => grammar::is_email(text),
            Self::Uri => grammar::is_uri(text),
            Self::Uuid => grammar::is_uuid(text),
            Self::Date => grammar::is_date(text),
            Self::Time => grammar::is_time(text),
            Self::DateTime => grammar::is_date_time(text),
            Self::Ipv4 => grammar::is_ipv4(text),
            Self::Ipv6 => grammar::is_ipv6(text),
        }
    }
}
