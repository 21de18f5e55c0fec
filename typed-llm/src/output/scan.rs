//! Scans text a block at a time.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

pub(super) const BLOCK: usize = 16;

/// A bit for each quote, backslash and control character of `block`.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[cfg_attr(not(debug_assertions), inline(always))]
#[expect(unsafe_code, reason = "docs/performance.md has the measured gain")]
pub(super) fn specials(block: &[u8; BLOCK]) -> u32 {
    use std::arch::x86_64::*;
    // SAFETY: the `cfg` above ensures SSE2, and the unaligned load reads just the block's 16 bytes.
    let found = unsafe {
        let bytes = _mm_loadu_si128(block.as_ptr().cast());
        // XOR with 2 moves the quote next to the control characters, so one comparison finds both.
        let moved = _mm_xor_si128(bytes, _mm_set1_epi8(2));
        let low = _mm_cmpeq_epi8(_mm_min_epu8(moved, _mm_set1_epi8(0x20)), moved);
        _mm_movemask_epi8(_mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x5C))))
    };
    found as u32
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) use portable_specials as specials;

/// A bit for each quote, backslash and control character of `block`.
#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn portable_specials(block: &[u8; BLOCK]) -> u32 {
    let of_word = |bytes: u64| {
        // With the top bits clear, no sum carries into the next byte.
        let ascii = bytes & (ONES * 0x7F);
        let not_low = (ascii ^ (ONES * 2)) + ONES * 0x5F;
        let not_backslash = (ascii ^ (ONES * 0x5C)) + ONES * 0x7F;
        let tops = !(not_low & not_backslash | bytes) & (ONES * 0x80);
        (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    };
    let bytes = u128::from_le_bytes(*block);
    of_word(bytes as u64) | of_word((bytes >> 64) as u64) << 8
}

/// The position in `block` of the first quote, backslash or control character; 16 or more if none.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn first_special(block: &[u8; BLOCK]) -> usize {
    specials(block).trailing_zeros() as usize
}

/// The `N` bytes from `at`, if there are that many.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn window<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..)?.first_chunk()
}

/// The 16 bytes from `at`, with zeros past the end.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn block_at(bytes: &[u8], at: usize) -> [u8; BLOCK] {
    match window(bytes, at) {
        Some(block) => *block,
        None => last_block(bytes, at).to_le_bytes(),
    }
}

#[inline(never)]
fn last_block(bytes: &[u8], at: usize) -> u128 {
    // Two reads that overlap cover any length from `N` to twice that.
    fn ends<const N: usize>(rest: &[u8]) -> Option<u128> {
        let widen = |part: &[u8; N]| {
            let mut word = [0; 8];
            word[..N].copy_from_slice(part);
            u128::from(u64::from_le_bytes(word))
        };
        let shift = 8 * (rest.len().checked_sub(N)? % 8);
        Some(widen(rest.first_chunk()?) | widen(rest.last_chunk()?) << shift)
    }
    let rest = bytes.get(at..).unwrap_or_default();
    let block = ends::<8>(rest).or_else(|| ends::<4>(rest)).or_else(|| ends::<2>(rest));
    block.or_else(|| ends::<1>(rest)).unwrap_or(0)
}

/// The offset of the first quote, backslash or control character from `at`, or the text's length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn plain_run(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let found = first_special(&block_at(bytes, at));
        if found < BLOCK {
            return at + found;
        }
        at += BLOCK;
    }
}

/// The offset of the first byte from `at` that is not JSON's white space.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn space_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes.get(at) {
            Some(b'!'..) | None => return at,
            Some(b'\n') => {
                at += 1;
                // Branches, not a count: indents repeat, so the processor can run ahead of them.
                while window(bytes, at) == Some(b"    ") {
                    at += 4;
                }
                if window(bytes, at) == Some(b"  ") {
                    at += 2;
                }
            }
            Some(b' ' | b'\r' | b'\t') => at += 1,
            Some(_) => return at,
        }
    }
}

/// Appends the digits from `at` to `value`, wrapping, and gives the offset after them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn digits_end(bytes: &[u8], mut at: usize, value: &mut u64) -> usize {
    while let Some(digit) =
        bytes.get(at).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
    {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(digit));
        at += 1;
    }
    at
}

/// A run of one to seven digits.
pub(super) struct ShortRun {
    pub value: u64,
    pub count: usize,
    /// The byte after it.
    pub next: u8,
}

/// The short run of digits that `word` starts with, found with no branch on its length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn short_run(word: &[u8; 8]) -> Option<ShortRun> {
    let bytes = u64::from_le_bytes(*word);
    let digits = bytes ^ (ONES * 0x30);
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    if others == 0 || others & 0x80 != 0 {
        return None;
    }
    let bits = others.trailing_zeros() & 0x38;
    let digits = digits.wrapping_shl(bits.wrapping_neg());
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
    Some(ShortRun {
        value: fours.wrapping_mul(10_000 << 32 | 1) >> 32,
        count: bits as usize / 8,
        next: (bytes >> bits) as u8,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_scans_mark_just_the_special_bytes() {
        let is_special = |byte: u8| byte < 0x20 || byte == b'"' || byte == b'\\';
        for (byte, other) in (0..=255).flat_map(|byte| (0..=255).map(move |other| (byte, other))) {
            let mut block = [other; BLOCK];
            block[usize::from(byte ^ other) % BLOCK] = byte;
            let expected = block.iter().rfold(0, |bits, &b| bits << 1 | u32::from(is_special(b)));
            assert_eq!((specials(&block), portable_specials(&block)), (expected, expected));
        }
    }
}
