//! Strings in const evaluation.

pub(super) const fn same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    true
}

pub(super) const fn among(name: &str, mut names: &[&str]) -> bool {
    while let [first, rest @ ..] = names {
        if same(name, first) {
            return true;
        }
        names = rest;
    }
    false
}

pub(super) const fn count_chars(text: &str) -> usize {
    let (mut bytes, mut count) = (text.as_bytes(), 0);
    while let [byte, rest @ ..] = bytes {
        count += (*byte & 0xC0 != 0x80) as usize;
        bytes = rest;
    }
    count
}

/// A count in decimal.
pub(super) struct Digits([u8; 20]);

impl Digits {
    pub(super) const fn of(mut count: usize) -> Self {
        let (mut digits, mut at) = ([b' '; 20], 20);
        while at == 20 || count > 0 {
            at -= 1;
            digits[at] = b'0' + (count % 10) as u8;
            count /= 10;
        }
        Self(digits)
    }

    pub(super) const fn text(&self) -> &str {
        as_text(self.0.trim_ascii())
    }
}

const fn as_text(bytes: &[u8]) -> &str {
    match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) => "",
    }
}

/// Stops the build with a message made of `pieces`.
#[track_caller]
pub(super) const fn fail(mut pieces: &[&str]) -> ! {
    let (mut message, mut used) = ([0; 1024], 0);
    while let [piece, rest @ ..] = pieces {
        if let Some((room, _)) = message.split_at_mut(used).1.split_at_mut_checked(piece.len()) {
            room.copy_from_slice(piece.as_bytes());
            used += piece.len();
        }
        pieces = rest;
    }
    panic!("{}", as_text(message.split_at(used).0))
}
