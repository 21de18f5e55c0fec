//! Finds a `verbatim` value in the input.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;

/// The text that an extraction was given.
pub(crate) struct Source {
    text: Arc<str>,
    folded: OnceLock<Folded>,
}

/// The text in lower case with no white space.
struct Folded {
    text: String,
    /// Pairs of offsets, folded and original, from which the others are found by folding again.
    anchors: Vec<(usize, usize)>,
}

const ANCHOR_SPACING: usize = 64;

impl Source {
    pub fn new(text: Arc<str>) -> Self {
        Self { text, folded: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the input has `words`, case and spacing aside, and not as part of a longer word.
    ///
    /// The search starts at `from` and wraps around, so values that come in the input's order cost
    /// one pass in all.
    pub fn find(&self, words: &str, from: usize) -> Option<Range<usize>> {
        let words = words.trim();
        if words.is_empty() {
            return None;
        }
        self.find_exact(words, from).or_else(|| self.find_folded(words, from))
    }

    /// Where the input has `words` in just this spelling.
    pub fn find_exact(&self, words: &str, from: usize) -> Option<Range<usize>> {
        if words.is_empty() || words.trim().len() != words.len() {
            return None;
        }
        occurrences(&self.text, words, from).find(|span| self.is_whole(span))
    }

    fn find_folded(&self, words: &str, from: usize) -> Option<Range<usize>> {
        let folded = self.folded.get_or_init(|| Folded::new(&self.text));
        let anchor =
            folded.anchors.partition_point(|&(_, original)| original <= from).saturating_sub(1);
        let from = folded.anchors.get(anchor)?.0;
        let needle: String = words.chars().flat_map(fold).collect();
        let mut spans = occurrences(&folded.text, &needle, from).filter_map(|span| {
            Some(
                folded.character_at(&self.text, span.start)?.start
                    ..folded.character_at(&self.text, span.end - 1)?.end,
            )
        });
        spans.find(|span| self.is_whole(span) && same_numbers(words, &self.text[span.clone()]))
    }

    fn is_whole(&self, span: &Range<usize>) -> bool {
        !splits_word(&self.text, span.start) && !splits_word(&self.text, span.end)
    }
}

impl Folded {
    fn new(original: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), anchors: Vec::new() };
        for (count, (offset, character)) in original.char_indices().enumerate() {
            if count % ANCHOR_SPACING == 0 {
                folded.anchors.push((folded.text.len(), offset));
            }
            match character {
                '!'..='~' => folded.text.push(character.to_ascii_lowercase()),
                _ => folded.text.extend(fold(character)),
            }
        }
        folded
    }

    /// The original character that gave the folded byte at `offset`.
    fn character_at(&self, original: &str, offset: usize) -> Option<Range<usize>> {
        let anchor =
            self.anchors.partition_point(|&(folded, _)| folded <= offset).checked_sub(1)?;
        let (mut folded, start) = self.anchors[anchor];
        original[start..].char_indices().find_map(|(at, character)| {
            folded += fold(character).map(char::len_utf8).sum::<usize>();
            (folded > offset).then(|| start + at..start + at + character.len_utf8())
        })
    }
}

/// Through upper case, so that `ß` meets `SS` and both Greek sigmas meet.
fn fold(character: char) -> impl Iterator<Item = char> {
    character.to_uppercase().flat_map(char::to_lowercase).filter(|folded| !folded.is_whitespace())
}

fn occurrences<'a>(
    text: &'a str,
    needle: &'a str,
    from: usize,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let finder = Finder::new(needle);
    let from = from.min(text.len());
    let before = 0..(from + needle.len() - 1).min(text.len());
    [from..text.len(), before].into_iter().flat_map(move |part| {
        let finder = finder.clone();
        let mut next = part.start;
        std::iter::from_fn(move || {
            let start = next + finder.find(text.as_bytes().get(next..part.end)?)?;
            // Matches may overlap, but long ones are stepped over to keep repetitive text linear.
            next = start + if needle.len() <= 64 { 1 } else { needle.len() / 2 };
            Some(start..start + needle.len())
        })
    })
}

/// "1 2" is not "12", whatever may be said of spacing between letters.
fn same_numbers(a: &str, b: &str) -> bool {
    let numbers =
        |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers(a).eq(numbers(b))
}

/// Whether `at` lies between two letters of a word, or inside a number.
fn splits_word(text: &str, at: usize) -> bool {
    let (mut before, mut after) = (text[..at].chars().rev(), text[at..].chars());
    let (Some(left), Some(right)) = (before.next(), after.next()) else { return false };
    let is_digit =
        |character: Option<char>| character.is_some_and(|character| character.is_ascii_digit());
    match (left, right) {
        ('0'..='9', '0'..='9') => true,
        ('0'..='9', '.') => is_digit(after.next()),
        ('.', '0'..='9') => is_digit(before.next()),
        _ => is_spaced_letter(left) && is_spaced_letter(right),
    }
}

/// A letter of a script that sets its words apart. Thai, Lao, Tibetan, Burmese, Khmer, Chinese and
/// Japanese do not, and Korean joins particles to them.
fn is_spaced_letter(character: char) -> bool {
    character.is_alphabetic()
        && !matches!(character, '\u{E00}'..='\u{109F}' | '\u{1100}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..)
}
