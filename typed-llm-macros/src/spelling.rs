//! Guesses what a misspelt word was meant to be.

/// The choice that shares most of its letters with `word`, if any shares most.
pub fn nearest<'c>(word: &str, choices: &[&'c str]) -> Option<&'c str> {
    let percent_shared = |choice: &str| {
        let mut unused = word.to_ascii_lowercase().into_bytes();
        let mut take = |letter: &u8| {
            let at = unused.iter().position(|own| own.eq_ignore_ascii_case(letter));
            at.map(|at| unused.swap_remove(at)).is_some()
        };
        100 * choice.bytes().filter(|letter| take(letter)).count()
            / choice.len().max(word.len()).max(1)
    };
    let best = choices.iter().copied().max_by_key(|choice| percent_shared(choice));
    best.filter(|choice| percent_shared(choice) >= 75)
}

/// "did you mean `x`?" for the choice that `word` is a likely slip for, or else a list of them all.
pub fn suggest(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of `{}`", choices.join("`, `")),
    }
}
