//! The list of tokens, and the tables through which the engine's tokenizer finds their ids.

mod learn;

use crate::{char_table, folding};
use anyhow::{Result, bail, ensure};
use classpulse_engine::text::{CharTable, Folding, Piece, PieceTable, Tokenizer};
use std::collections::HashSet;

/// The spellings of the ids that the engine reserves, in order.
pub const SPECIAL_TOKENS: [&str; 4] = ["[PAD]", "[UNK]", "[START]", "[END]"];

#[derive(Clone, Debug)]
pub struct Vocabulary {
    tokens: Vec<String>,
    pub(crate) folding: Vec<u8>,
    pub(crate) characters: Vec<u16>,
    pub(crate) piece_keys: Vec<u64>,
    pub(crate) piece_ids: Vec<u16>,
}

impl Vocabulary {
    /// The most tokens that 16-bit ids allow.
    pub const MAX_SIZE: usize = u16::MAX as usize;

    /// Compiles `tokens`, which are in the order of their ids.
    pub fn new(tokens: Vec<String>) -> Result<Self> {
        ensure!(tokens.len() <= Self::MAX_SIZE, "it has more than {} tokens", Self::MAX_SIZE);
        let opens_well = tokens.iter().take(SPECIAL_TOKENS.len()).eq(SPECIAL_TOKENS);
        ensure!(opens_well, "its first lines must be {}", SPECIAL_TOKENS.join(", "));
        let (mut pieces, mut characters, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (id, token) in (0..=u16::MAX).zip(&tokens).skip(SPECIAL_TOKENS.len()) {
            ensure!(seen.insert(token), "line {}: {token:?} is listed twice", id + 1);
            match (Piece::parse(token), token.parse::<char>()) {
                (Some(piece), _) => pieces.push((piece.key(), id)),
                (None, Ok(character)) => characters.push((character, id)),
                _ => bail!(
                    "line {}: {token:?} is neither one character nor a piece of up to {} letters from a to z",
                    id + 1,
                    Piece::MAX_LENGTH
                ),
            }
        }
        let (piece_keys, piece_ids) =
            hash_pieces(&pieces, (pieces.len() * 3 / 2).next_power_of_two());
        let characters = char_table::compile(characters);
        Ok(Self { tokens, folding: folding::compile(), characters, piece_keys, piece_ids })
    }

    pub fn tokens(&self) -> &[String] {
        &self.tokens
    }

    pub fn size(&self) -> usize {
        self.tokens.len()
    }

    pub fn tokenizer(&self) -> Tokenizer<'_> {
        const COMPILED: &str = "`new` compiled this table";
        Tokenizer {
            folding: Folding::parse(&self.folding).expect(COMPILED),
            characters: CharTable::new(&self.characters).expect(COMPILED),
            pieces: PieceTable::new(&self.piece_keys, &self.piece_ids).expect(COMPILED),
            vocabulary_size: self.size(),
        }
    }

    /// The ids of `text`, without edge tokens.
    pub fn encode(&self, text: &str) -> Vec<u32> {
        let mut ids = Vec::new();
        self.tokenizer().encode(text, |id, _| ids.push(id.into()));
        ids
    }
}

fn hash_pieces(pieces: &[(u64, u16)], size: usize) -> (Vec<u64>, Vec<u16>) {
    let (mut keys, mut ids) = (vec![0; size], vec![0; size]);
    for &(key, id) in pieces {
        match PieceTable::slots(key, size).find(|&slot| keys[slot] == 0) {
            Some(slot) => (keys[slot], ids[slot]) = (key, id),
            None => return hash_pieces(pieces, 2 * size),
        }
    }
    (keys, ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(text: &str) -> String {
        let tokens = "好 哈 6 ! 👍 so soo dont learn ##ing understand nice".split(' ');
        let tokens = SPECIAL_TOKENS.into_iter().chain(tokens).map(str::to_owned).collect();
        let vocabulary = Vocabulary::new(tokens).unwrap();
        let spellings: Vec<_> =
            vocabulary.encode(text).iter().map(|&id| &*vocabulary.tokens[id as usize]).collect();
        spellings.join(" ")
    }

    #[test]
    fn words_split_into_their_longest_pieces() {
        assert_eq!(spell("Learning好understanding"), "learn ##ing 好 understand ##ing");
        assert_eq!(spell("learnx 坏"), "learn [UNK] [UNK]");
    }

    #[test]
    fn spellings_of_one_thing_get_one_token() {
        assert_eq!(spell("ＮＩＣＥ！ Don’t 👍🏽\u{FE0F}"), "nice ! dont 👍");
    }

    #[test]
    fn long_repeats_are_capped() {
        assert_eq!(spell("哈哈哈哈哈哈6666 sooooo"), "哈 哈 哈 6 6 6 soo");
    }

    #[test]
    fn a_bad_token_is_named_with_its_line() {
        let tokens = SPECIAL_TOKENS.into_iter().chain(["你好"]).map(str::to_owned).collect();
        assert!(Vocabulary::new(tokens).unwrap_err().to_string().starts_with("line 5: \"你好\""));
    }
}
