//! A search of short text for bytes that need escaping, which nearly always finds none.

const ONES: u64 = u64::MAX / 255;

/// Whether `text` holds a control character or one of these ASCII `marks`. It takes eight bytes a step.
#[inline(always)]
pub(crate) fn has_control_or<const N: usize>(text: &str, marks: &[u8; N]) -> bool {
    let bytes = text.as_bytes();
    let Some(last) = bytes.last_chunk::<8>() else {
        return bytes.iter().any(|byte| *byte < b' ' || marks.iter().any(|mark| mark == byte));
    };
    // A subtraction sets the top bit of an ASCII byte only if that byte, or a lower one, is too small.
    let borrows = |block: &[u8; 8]| {
        let word = u64::from_le_bytes(*block);
        let below = |value: u64, limit: u8| value.wrapping_sub(ONES * u64::from(limit));
        let equal = marks.iter().map(|mark| below(word ^ (ONES * u64::from(*mark)), 1));
        equal.fold(below(word, b' '), |found, more| found | more) & !word
    };
    let blocks = bytes.as_chunks::<8>().0.iter();
    std::iter::once(last).chain(blocks).any(|block| borrows(block) & (ONES << 7) != 0)
}

#[test]
fn it_agrees_with_a_plain_search() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let length = random.usize(..24);
        let letter = |_| if random.bool() { random.char(..='\u{ff}') } else { random.char(..) };
        let text: String = (0..length).map(letter).collect();
        let expected = text.contains(|letter| letter < ' ' || letter == ',' || letter == '"');
        assert_eq!(has_control_or(&text, b",\""), expected, "{text:?}");
    }
}
