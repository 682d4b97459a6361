const LETTER_BITS: u32 = 5;

/// Up to twelve letters of a word. They pack into one integer, so look-ups compare no strings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Piece {
    letters: u64,
    length: u32,
    continues_word: bool,
}

impl Piece {
    /// The most letters in a piece.
    pub const MAX_LENGTH: usize = 12;

    /// Reads a piece as a vocabulary spells it: `learn`, or `##ing` inside a word.
    pub fn parse(spelling: &str) -> Option<Self> {
        let inner = spelling.strip_prefix("##");
        let letters = inner.unwrap_or(spelling);
        let fits = (1..=Self::MAX_LENGTH).contains(&letters.len());
        (fits && letters.bytes().all(|letter| letter.is_ascii_lowercase())).then(|| {
            let mut piece = Self { continues_word: inner.is_some(), ..Self::default() };
            letters.bytes().for_each(|letter| piece.push(letter));
            piece
        })
    }

    /// The integer under which a [`PieceTable`] stores this piece; never 0.
    pub fn key(self) -> u64 {
        self.letters | u64::from(self.continues_word) << 63
    }

    pub(super) fn is_empty(self) -> bool {
        self.length == 0
    }

    pub(super) fn is_full(self) -> bool {
        self.length as usize == Self::MAX_LENGTH
    }

    pub(super) fn push(&mut self, letter: u8) {
        self.letters |= u64::from(letter - b'a' + 1) << (self.length * LETTER_BITS);
        self.length += 1;
    }

    fn split_at(self, length: u32) -> (Self, Self) {
        let bits = length * LETTER_BITS;
        let head = Self { letters: self.letters & ((1 << bits) - 1), length, ..self };
        let letters = self.letters >> bits;
        (head, Self { letters, length: self.length - length, continues_word: true })
    }
}

/// The ids of word pieces: a hash table with linear probing, whose size is a power of two.
#[derive(Clone, Copy, Debug)]
pub struct PieceTable<'a> {
    keys: &'a [u64],
    ids: &'a [u16],
}

impl<'a> PieceTable<'a> {
    /// Views a compiled table, or gives `None` if its sizes are wrong.
    pub fn new(keys: &'a [u64], ids: &'a [u16]) -> Option<Self> {
        (keys.len().is_power_of_two() && keys.len() == ids.len()).then_some(Self { keys, ids })
    }

    /// The slots where `key` may lie in a table of `size` slots, in the order of search.
    pub fn slots(key: u64, size: usize) -> impl Iterator<Item = usize> {
        const MAX_PROBES: usize = 32;
        let home = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 44) as usize;
        (home..home + MAX_PROBES).map(move |slot| slot & (size - 1))
    }

    /// Removes the longest known start of `word` and gives its id; else removes one letter.
    pub(super) fn take_longest(&self, word: &mut Piece) -> Option<u16> {
        let found = (1..=word.length)
            .rev()
            .find_map(|length| self.get(word.split_at(length).0.key()).map(|id| (id, length)));
        *word = word.split_at(found.map_or(1, |(_, length)| length)).1;
        found.map(|(id, _)| id)
    }

    fn get(&self, key: u64) -> Option<u16> {
        let mut slots = Self::slots(key, self.keys.len());
        let slot = slots.find(|&slot| self.keys[slot] == key || self.keys[slot] == 0)?;
        (self.keys[slot] == key).then(|| self.ids[slot])
    }
}
