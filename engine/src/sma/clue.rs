//! The filter in front of the trie, which spares most places in a text a look at it.

use super::scanner::{is_han, is_letter};
use super::table::Role;

/// Something that is quick to tell of a place in a text, and holds wherever a given word stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    /// An entry of one character.
    Single(char),
    /// The first two characters of a longer entry.
    Start(char, char),
    /// The first two characters of any Chinese word, neighbours included.
    Overlap(char, char),
    /// The hash of an entry that is one spelt word.
    Spelt(u32),
    /// The hash of a phrase's first word, and the second character after that word.
    Phrase(u32, char),
}

impl Clue {
    /// The clues that the filter must hold for a folded word.
    pub fn all_for(text: &str, role: Role) -> [Option<Self>; 2] {
        let (letters, rest) = text.split_at(text.find(|c| !is_letter(c)).unwrap_or(text.len()));
        let mut rest = rest.chars();
        let (first, second) = (rest.next(), rest.next());
        if !letters.is_empty() {
            let hash = letters.chars().fold(Spelling::default(), Spelling::then).hash;
            return [Some(second.map_or(Self::Spelt(hash), |next| Self::Phrase(hash, next))), None];
        }
        match first.zip(second) {
            Some((first, second)) => [
                (role != Role::Neighbour).then_some(Self::Start(first, second)),
                is_han(first).then_some(Self::Overlap(first, second)),
            ],
            None => [first.map(Self::Single), None],
        }
    }

    /// The clue's byte, and its bit as a mask, in a filter of this size.
    #[inline(always)]
    pub fn place(self, filter_bytes: usize) -> (usize, u8) {
        let hash = match self {
            Self::Single(only) => spread(only as u32),
            Self::Start(first, second) => mix(first as u32, second as u32),
            Self::Overlap(first, second) => mix(first as u32, !(second as u32)),
            Self::Spelt(hash) => mix(hash, 0),
            Self::Phrase(hash, next) => mix(hash, next as u32),
        };
        (scale(hash, filter_bytes), 1 << (hash & 7))
    }
}

/// A hash of letters that passes over repeats, so that "sooo" has the clue of "so".
#[derive(Clone, Copy, Default)]
pub(super) struct Spelling {
    pub hash: u32,
    last: char,
}

impl Spelling {
    #[inline(always)]
    pub fn then(self, letter: char) -> Self {
        let longer = self.hash.wrapping_mul(33).wrapping_add(letter as u32);
        let hash = core::hint::select_unpredictable(letter == self.last, self.hash, longer);
        Self { hash, last: letter }
    }
}

#[inline(always)]
fn spread(number: u32) -> u32 {
    number.wrapping_mul(0x9E37_79B1)
}

#[inline(always)]
pub(super) fn mix(left: u32, right: u32) -> u32 {
    spread(spread(left).rotate_left(15) ^ right)
}

/// Maps a hash onto `0..length` without dividing.
#[inline(always)]
pub(super) fn scale(hash: u32, length: usize) -> usize {
    ((u64::from(hash) * u64::from(length as u32)) >> 32) as usize
}
