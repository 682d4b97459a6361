use super::Folding;
use core::ops::Range;

/// Three tell 666 from 66 and 哈哈哈 from 哈哈; more say nothing new.
const MAX_CHARACTER_REPEATS: u32 = 3;
/// English never spells three in a row, so `sooooo` and `sooo` are one word.
const MAX_LETTER_REPEATS: u32 = 2;

/// A folded character, sorted by the part that it plays in a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// One of `a` to `z`, which form words.
    Letter(u8),
    /// White space, or the end of the text.
    Gap,
    /// Anything else: a token of its own.
    Character(char),
}

/// Calls `each` with every symbol of `text` and its bytes, ending with a [`Symbol::Gap`].
///
/// Long repeats, invisible characters and apostrophes (`don't` is `dont`) are left out.
#[inline(always)]
pub fn for_each_symbol(text: &str, folding: &Folding, mut each: impl FnMut(Symbol, Range<usize>)) {
    let (mut previous, mut repeats) = (' ', 0u32);
    for (start, written) in text.char_indices() {
        let plain = folding.fold(written);
        let (symbol, max_repeats) = match plain {
            '\u{4E00}'..='\u{9FFF}' => (Symbol::Character(plain), MAX_CHARACTER_REPEATS),
            'a'..='z' => (Symbol::Letter(plain as u8), MAX_LETTER_REPEATS),
            '\0'..=' ' => (Symbol::Gap, 1),
            '\'' if previous.is_ascii_lowercase() => continue,
            _ if is_invisible(plain) => continue,
            _ => (Symbol::Character(plain), MAX_CHARACTER_REPEATS),
        };
        repeats = if plain == previous { repeats.saturating_add(1) } else { 1 };
        previous = plain;
        if repeats <= max_repeats {
            each(symbol, start..start + written.len_utf8());
        }
    }
    each(Symbol::Gap, text.len()..text.len());
}

/// Accents, joiners, direction marks, variation selectors and skin tones.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{300}'..='\u{36F}' | '\u{200B}'..='\u{200F}'
        | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FE00}'..='\u{FE0F}'
        | '\u{FEFF}' | '\u{1F3FB}'..='\u{1F3FF}')
}
