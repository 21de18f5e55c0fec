//! Each format's grammar against a library that knows it, on valid texts with a few edits.

use chrono::{DateTime, Timelike};
use email_address::{EmailAddress, Options};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use typed_llm::__private::Format;

use super::numbers::seeded;

/// One of `texts`, with up to three characters put in, taken out or replaced.
fn near(texts: &'static [&str], alphabet: &str) -> impl Strategy<Value = String> + use<> {
    let edit =
        (any::<Index>(), 0..2_usize, prop::option::of(select(Vec::from_iter(alphabet.chars()))));
    (select(texts), prop::collection::vec(edit, 0..4)).prop_map(|(text, edits)| {
        let mut text = Vec::from_iter(text.chars());
        for (at, removed, inserted) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), inserted);
        }
        String::from_iter(text)
    })
}

/// chrono also takes a space for the `T`, a Unicode minus, and a leap second in any minute.
fn is_date_time(text: &str) -> bool {
    let Ok(moment) = DateTime::parse_from_rfc3339(text) else { return false };
    let utc = moment.naive_utc();
    let leap_fits = utc.nanosecond() < 1_000_000_000 || (utc.hour(), utc.minute()) == (23, 59);
    text.is_ascii() && !text.contains(' ') && leap_fits
}

const MARKS: &str = "az09AFvV.-_:/?#[]@%+=\"\\<> \t\n{|é中";
const CLOCK: &str = "00112233456789-:.+TtZz −é";

const EMAILS: &[&str] = &[
    "a.b+c@mail.example.org",
    "x@y",
    r#""a b\"@c"@example.org"#,
    "a@[10.0.0.1]",
    "a@[IPv6:2001:db8::1]",
    "用户@例子.广告",
    "Ann <a@example.org>",
    "a123456789012345678901234567890123456789012345678901234567890123@example.org",
    "a@b12345678901234567890123456789012345678901234567890123456789012.org",
];

const URIS: &[&str] = &[
    "https://u:p@example.org:8080/a/b%20c?d=e&f#g",
    "http://[2001:db8::1]:80/",
    "http://[::ffff:10.0.0.1]",
    "x://[v1f.a:b]/",
    "mailto:a@example.org",
    "urn:isbn:0451450523",
    "file:///a//b",
    "a:",
];

const MOMENTS: &[&str] = &[
    "2024-02-29T12:30:45Z",
    "1900-02-28T00:00:00.123456789012+05:30",
    "2000-02-29t23:59:59z",
    "1998-12-31T23:59:60Z",
    "1998-12-31T15:59:60.5-08:00",
    "0001-04-30T00:59:60+01:00",
];

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn emails(text in near(EMAILS, MARKS)) {
        let options = Options::default().without_display_text();
        // The library also takes an address in angle brackets after a space.
        let expected = EmailAddress::parse_with_options(&text, options).is_ok() && !text.trim_end().ends_with('>');
        prop_assert_eq!(Format::Email.matches(&text), expected);
    }

    #[test]
    fn uris(text in near(URIS, MARKS)) {
        prop_assert_eq!(Format::Uri.matches(&text), fluent_uri::Uri::parse(&*text).is_ok());
    }

    #[test]
    fn uuids(text in near(&["67e55044-10b1-426F-9247-bb680e5fe0c8"], "0aFg-{é")) {
        prop_assert_eq!(Format::Uuid.matches(&text), text.parse::<uuid::fmt::Hyphenated>().is_ok());
    }

    #[test]
    fn dates_and_times(text in near(MOMENTS, CLOCK)) {
        prop_assert_eq!(Format::DateTime.matches(&text), is_date_time(&text));
        let (date, time) = text.split_once('T').unwrap_or_default();
        prop_assert_eq!(Format::Date.matches(date), is_date_time(&format!("{date}T00:00:00Z")));
        prop_assert_eq!(Format::Time.matches(time), is_date_time(&format!("2000-01-01T{time}")));
    }
}
