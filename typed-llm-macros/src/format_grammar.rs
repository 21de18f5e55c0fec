// The grammars of the string formats. The derive checks literals with this file, and `typed-llm`
// compiles it again, through `format_grammar!`, to check replies.
//
// A crate for each format would add nine to every user's build. The tests hold these against them.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).expect("the pattern is valid")
}

fn bracketed(text: &str) -> Option<&str> {
    Some(text.split_once('[')?.1.split_once(']')?.0)
}

pub fn is_ipv4(text: &str) -> bool {
    text.parse::<Ipv4Addr>().is_ok()
}

pub fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

pub fn is_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| match at {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

/// The `Mailbox` of RFC 5321, with the characters that RFC 6531 adds.
pub fn is_email(text: &str) -> bool {
    static LOCAL_PART: LazyLock<Regex> = LazyLock::new(|| {
        let atom = r"[-A-Za-z0-9!#$%&'*+/=?^_`{|}~[:^ascii:]]+";
        whole(&format!(r#"{atom}(\.{atom})*|"([\t !#-\[\]-~[:^ascii:]]|\\[!-~])+""#))
    });
    let is_label = |label: &str| {
        label.len() <= 63
            && label.starts_with(char::is_alphanumeric)
            && label.ends_with(char::is_alphanumeric)
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || !c.is_ascii())
    };
    let Some((local, domain)) = text.rsplit_once('@') else { return false };
    let is_domain = match domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => match address.split_at_checked(5) {
            Some((tag, address)) if tag.eq_ignore_ascii_case("IPv6:") => is_ipv6(address),
            _ => is_ipv4(address) || is_ipv6(address),
        },
        None => domain.len() <= 254 && domain.split('.').all(is_label),
    };
    is_domain && local.len() <= 64 && LOCAL_PART.is_match(local)
}

/// The `URI` of RFC 3986, appendix A.
pub fn is_uri(text: &str) -> bool {
    static URI: LazyLock<Regex> = LazyLock::new(|| {
        let plain = "-A-Za-z0-9._~!$&'()*+,;=";
        let any = |more: &str| format!("([{plain}{more}]|%[[:xdigit:]]{{2}})");
        let (user, name, segment, rest) = (any(":"), any(""), any(":@"), any(":@/?"));
        let host = format!(r"\[([[:xdigit:]:.]+|[vV][[:xdigit:]]+\.[{plain}:]+)\]|{name}*");
        let authority = format!("({user}*@)?({host})(:[0-9]*)?");
        let path = format!("//{authority}(/{segment}*)*|/?({segment}+(/{segment}*)*)?");
        whole(&format!(r"[A-Za-z][-A-Za-z0-9+.]*:({path})(\?{rest}*)?(#{rest}*)?"))
    });
    text.contains(':')
        && URI.is_match(text)
        && bracketed(text).is_none_or(|host| host.starts_with(['v', 'V']) || is_ipv6(host))
}

/// The number that the digits at `place` spell, if it is below `limit`.
fn number(text: &str, place: Range<usize>, limit: i32) -> Option<i32> {
    let digits = text.get(place).filter(|digits| digits.bytes().all(|b| b.is_ascii_digit()))?;
    digits.parse().ok().filter(|number| *number < limit)
}

/// The `full-date` of RFC 3339.
pub fn is_date(text: &str) -> bool {
    let exists = || {
        let year = number(text, 0..4, 10_000)?;
        let days = match number(text, 5..7, 13)? {
            0 => 0,
            2 => 28 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        number(text, 8..10, days + 1).filter(|day| *day > 0)
    };
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]) && exists().is_some()
}

/// The minutes that `HH:MM` stands for.
fn minutes(text: &str) -> Option<i32> {
    let minutes = number(text, 0..2, 24)? * 60 + number(text, 3..5, 60)?;
    matches!(text.as_bytes(), [_, _, b':', _, _]).then_some(minutes)
}

/// The `full-time` of RFC 3339, in which only the last minute of a UTC day has a leap second.
pub fn is_time(text: &str) -> bool {
    let exists = || {
        let (clock, rest) = text.split_at_checked(5)?;
        let (second, rest) = rest.strip_prefix(':')?.split_at_checked(2)?;
        let zone = match rest.strip_prefix('.') {
            Some(fraction) => fraction
                .strip_prefix(|c: char| c.is_ascii_digit())?
                .trim_start_matches(|c: char| c.is_ascii_digit()),
            None => rest,
        };
        let offset = match zone.split_at_checked(1)? {
            ("Z" | "z", "") => 0,
            ("+", offset) => minutes(offset)?,
            ("-", offset) => -minutes(offset)?,
            _ => return None,
        };
        let ends_day = (minutes(clock)? - offset + 1) % (24 * 60) == 0;
        number(second, 0..2, 60 + i32::from(ends_day))
    };
    exists().is_some()
}

/// The `date-time` of RFC 3339.
pub fn is_date_time(text: &str) -> bool {
    text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_time(time))
}
