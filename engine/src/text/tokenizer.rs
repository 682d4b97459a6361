use super::{CharTable, Folding, Piece, PieceTable, Symbol, for_each_symbol};
use core::ops::Range;

/// Fills the unused end of a batch; its embedding is zero.
pub const PADDING: u16 = 0;
/// Stands for a character outside the vocabulary.
pub const UNKNOWN: u16 = 1;
/// Opens every message.
pub const START: u16 = 2;
/// Closes every message.
pub const END: u16 = 3;

/// Splits text into word pieces for Latin letters, and a token for each other character.
#[derive(Clone, Copy, Debug)]
pub struct Tokenizer<'a> {
    /// Applied before every look-up.
    pub folding: Folding<'a>,
    /// The ids of single characters.
    pub characters: CharTable<'a>,
    /// The ids of word pieces.
    pub pieces: PieceTable<'a>,
    /// One more than the highest id.
    pub vocabulary_size: usize,
}

impl Tokenizer<'_> {
    /// Calls `each` with every token's id and bytes, without [`START`] and [`END`].
    ///
    /// The pieces of one word all start where the word does.
    #[inline(always)]
    pub fn encode(&self, text: &str, mut each: impl FnMut(u16, Range<usize>)) {
        let mut emit = |id: u16, bytes| {
            let known = id != PADDING && usize::from(id) < self.vocabulary_size;
            each(if known { id } else { UNKNOWN }, bytes);
        };
        let (mut word, mut word_bytes) = (Piece::default(), 0..0);
        let mut in_word = false;
        for_each_symbol(
            text,
            &self.folding,
            #[inline(always)]
            |symbol, bytes| {
                if let Symbol::Letter(letter) = symbol {
                    if !in_word {
                        (word, word_bytes.start, in_word) = (Piece::default(), bytes.start, true);
                    } else if word.is_full() {
                        let id = self.pieces.take_longest(&mut word);
                        emit(id.unwrap_or(UNKNOWN), word_bytes.clone());
                    }
                    word.push(letter);
                    word_bytes.end = bytes.end;
                    return;
                }
                while !word.is_empty() {
                    let id = self.pieces.take_longest(&mut word);
                    emit(id.unwrap_or(UNKNOWN), word_bytes.clone());
                }
                in_word = false;
                if let Symbol::Character(character) = symbol {
                    emit(self.characters.get(character), bytes);
                }
            },
        );
    }
}
