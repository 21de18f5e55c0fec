//! Names that every provider takes for a tool.

use std::collections::HashMap;

const MAX_LENGTH: usize = 64;

/// Leaves room for a hash, and for a number that makes it unique.
const MAX_STEM: usize = MAX_LENGTH - 9 - 7;

/// `title` in ASCII letters, digits, `_` and `-`. A hash stands for any letters that are lost.
pub(crate) fn identifier(title: &str) -> String {
    let is_allowed =
        |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '-';
    let mut name = title
        .split(|letter| !is_allowed(letter))
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
        name = if name.is_empty() { "answer".into() } else { format!("answer_{name}") };
    }
    if name.len() > MAX_LENGTH || !title.is_ascii() {
        // FNV-1a, since the name must be the same in every run and release.
        let hash = title
            .bytes()
            .fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        name.truncate(MAX_STEM);
        name = format!("{name}_{hash:08x}");
    }
    name
}

/// Hands out identifiers, none twice. Each that is taken has the last number that was put after it.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, usize>);

impl Names {
    pub(crate) fn claim(&mut self, title: &str) -> String {
        let stem = identifier(title);
        let (mut name, mut number) = (stem.clone(), self.0.get(&stem).copied().unwrap_or(1));
        while self.0.contains_key(&name) {
            number += 1;
            name = format!("{}_{number}", &stem[..stem.len().min(MAX_LENGTH - 7)]);
        }
        self.0.extend([(name.clone(), 1), (stem, number)]);
        name
    }
}

/// `a::Page<b::Movie>` as `Page<Movie>`.
pub(super) fn without_modules(rust: &str) -> String {
    let mut short = String::new();
    for piece in rust.split("::") {
        let module = short
            .trim_end_matches(|letter: char| letter.is_alphanumeric() || "_{}".contains(letter));
        short.truncate(module.len());
        short.push_str(piece);
    }
    short
}
