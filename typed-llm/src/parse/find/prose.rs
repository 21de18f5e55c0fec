//! The text around an answer.

use std::ops::Range;

use memchr::memchr_iter;

use crate::parse::syntax::{Input, Punct, is_quote, is_space};
use crate::parse::{Repair, RepairKind};

/// The tags that open and close reasoning.
const REASONING: [(&str, &str); 8] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<|channel|>analysis", "<|channel|>final"),
    ("[THINK]", "[/THINK]"),
];
pub(super) const LONGEST_TAG: usize = 19;

pub(super) enum Tag {
    /// With the tag that will close it.
    Open(&'static str),
    Close,
}

fn starts_with_tag(text: &[u8], tag: &str) -> bool {
    text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
}

/// The reasoning tag at the start of `text`, and its length.
pub(super) fn tag_at(text: &[u8]) -> Option<(Tag, usize)> {
    if !matches!(text, [b'<', ..] | [b'[', b'T' | b'/', ..]) {
        return None;
    }
    REASONING.iter().find_map(|&(open, close)| match starts_with_tag(text, open) {
        true => Some((Tag::Open(close), open.len())),
        false => starts_with_tag(text, close).then_some((Tag::Close, close.len())),
    })
}

/// Whether more text could make a reasoning tag of `text`.
pub(super) fn may_become_tag(text: &[u8]) -> bool {
    let begins = |tag: &str| {
        text.len() < tag.len() && tag.as_bytes()[..text.len()].eq_ignore_ascii_case(text)
    };
    REASONING.iter().any(|&(open, close)| begins(open) || begins(close))
}

/// The offset after the first `close` from `from` on.
pub(super) fn reasoning_end(text: &[u8], from: usize, close: &str) -> Option<usize> {
    let mut starts = memchr_iter(close.as_bytes()[0], &text[from..]).map(|at| from + at);
    starts.find(|&at| starts_with_tag(&text[at..], close)).map(|at| at + close.len())
}

/// The offset of the next bracket or `<`.
#[inline]
pub(super) fn next_mark(text: &[u8], mut at: usize) -> Option<usize> {
    // With bit 5 set, square brackets read as braces; 0xEF leads the full-width ones.
    let may_be_mark =
        |byte: u8| (byte | 0x20 == b'{') | (byte | 0x20 == b'}') | (byte == b'<') | (byte == 0xEF);
    loop {
        // With no early exit, a block compiles to a few vector instructions.
        while let Some(block) = text.get(at..)?.first_chunk::<16>()
            && !block.iter().fold(false, |found, &byte| found | may_be_mark(byte))
        {
            at += 16;
        }
        at += text[at..].iter().position(|&byte| may_be_mark(byte))?;
        if matches!(
            text[at..],
            [0..0x80, ..] | [_, 0xBC, 0xBB | 0xBD, ..] | [_, 0xBD, 0x9B | 0x9D, ..]
        ) {
            return Some(at);
        }
        at += 1;
    }
}

/// Where the answer must start if it is clean JSON, and only reasoning and plain prose precede it.
#[inline]
pub fn first_opening(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    loop {
        at = next_mark(bytes, at)?;
        match (bytes[at], tag_at(&bytes[at..])) {
            (_, Some((Tag::Open(close), length))) => at = reasoning_end(bytes, at + length, close)?,
            (_, Some((Tag::Close, length))) => at += length,
            (b'{' | b'[', None) => return Some(at),
            (b'<', None) => at += 1,
            _ => return None,
        }
    }
}

/// Whether the text from `end` on can change nothing about an answer that ends there.
#[inline]
pub fn is_quiet_after(text: &str, end: usize) -> bool {
    let (bytes, mut at) = (text.as_bytes(), end);
    while let Some(mark) = next_mark(bytes, at) {
        if bytes[mark] != b'<' || tag_at(&bytes[mark..]).is_some() {
            return false;
        }
        at = mark + 1;
    }
    !goes_on(text, end)
}

/// Whether more members follow a value, which shows that it was closed too early or is a part.
#[inline]
pub(super) fn goes_on(text: &str, end: usize) -> bool {
    let rest = text[end..].trim_ascii_start();
    if rest.starts_with(|character: char| character == '`' || character.is_ascii_alphabetic()) {
        return false;
    }
    let after_comma = rest.strip_prefix([',', '，']).map(str::trim_start);
    let key = after_comma.unwrap_or(rest);
    if !key.starts_with(is_quote) {
        return false;
    }
    let input = Input {
        text: &key[..key.char_indices().nth(256).map_or(key.len(), |(at, _)| at)],
        complete: true,
    };
    input.is_key_at(0, &mut 0).unwrap_or(after_comma.is_some())
}

pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim_start_matches(is_space);
    line.starts_with("```") || line.starts_with("~~~")
}

/// Whether a value has its lines to itself, fences and tags aside.
pub(super) fn is_set_apart(text: &str, span: &Range<usize>) -> bool {
    let is_blank = |character: char| character != '\n' && is_space(character);
    let before = text[..span.start].trim_end_matches(is_blank);
    let untagged = before.trim_end_matches(|character: char| character.is_ascii_alphanumeric());
    let after =
        text[span.end..].trim_start_matches(|character| is_blank(character) || character == ';');
    (before.is_empty()
        || before.ends_with(['\n', '>'])
        || untagged.ends_with("```")
        || untagged.ends_with("~~~"))
        && (after.is_empty() || after.starts_with(['\n', '<']) || after.starts_with("```"))
}

/// Whether a value is more likely a piece of prose or code than an answer: `[1]`, `{}`, `[a link]`,
/// `row["id"]`.
#[inline]
pub fn is_aside(text: &str, span: &Range<usize>) -> bool {
    let value = &text[span.clone()];
    let inside = value.get(1..value.len() - 1).unwrap_or(value).trim_ascii_start();
    if value.starts_with('{') && inside.starts_with('"') {
        return false;
    }
    let is_list = value.starts_with('[');
    if is_list && text[span.end..].starts_with('(') {
        return true;
    }
    if is_set_apart(text, span) {
        // `[No keywords found]` is a remark wherever it stands.
        let is_literal = matches!(inside.trim_end(), "true" | "false" | "null");
        return is_list
            && inside.starts_with(char::is_alphabetic)
            && !inside.contains([',', '，'])
            && !is_literal;
    }
    let is_index = text[..span.start]
        .ends_with(|character: char| character.is_ascii_alphanumeric() || character == ']');
    let is_data = |character| is_quote(character) || Punct::of(character).is_some_and(Punct::opens);
    (is_list && is_index)
        || !(inside.contains(is_data)
            || (!is_list && inside.contains(|c: char| c.is_ascii_digit())))
}

/// Whether an aside is offered as the answer, so that it may be one when there is no other.
pub(super) fn is_offered(text: &str, span: &Range<usize>) -> bool {
    let (before, value) =
        (text[..span.start].trim_end_matches([' ', '`', '*']), &text[span.clone()]);
    let is_remark = value.starts_with('[')
        && value.contains(char::is_alphabetic)
        && !value.contains([',', '，']);
    let is_introduced =
        before.ends_with([':', '：', '=']) || before.ends_with(" is") || before.ends_with(" are");
    is_introduced && !is_remark && !text[span.end..].starts_with('(')
}

/// The repairs that account for the text before and after the answer.
pub fn surroundings(text: &str, answer: &Range<usize>) -> impl Iterator<Item = Repair> {
    [0..answer.start, answer.end..text.len()].into_iter().filter_map(|span| {
        let around = &text[span.clone()];
        let kind = if around.bytes().all(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')) {
            return None;
        } else if around.chars().all(is_space) {
            RepairKind::Space
        } else if around.lines().all(|line| is_fence(line) || line.chars().all(is_space)) {
            RepairKind::Fence
        } else if (0..around.len()).any(|at| tag_at(&around.as_bytes()[at..]).is_some()) {
            RepairKind::Reasoning
        } else {
            RepairKind::Prose
        };
        Some(Repair::of_reply(kind, span))
    })
}
