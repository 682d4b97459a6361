//! The compiled lexicon, read in place. The host's compiler writes it with the same types.
//!
//! | part | little-endian content |
//! | --- | --- |
//! | header | [`MAGIC`], then the counts of filter bytes, edges and words as `u32` |
//! | filter | a bit for each [`Clue`] |
//! | edges | a trie in an open-addressed hash table, an [`Edge`] in each slot |
//! | words | the distinct [`Word`]s that edges lead to |

pub use super::clue::Clue;
use super::clue::{mix, scale};

/// Ends with the version of the layout.
pub const MAGIC: [u8; 4] = *b"SMA1";
/// The magic and three counts.
pub const HEADER_BYTES: usize = 16;
/// An edge lies within this many slots of its [`Edge::home`].
pub const MAX_PROBES: usize = 64;
/// The most characters that one match may cover.
pub const MAX_WORD_CHARACTERS: usize = 64;

/// Why bytes are not a lexicon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LexiconError {
    /// It does not begin with [`MAGIC`].
    #[error("the lexicon table is of an unknown kind or version")]
    UnknownVersion,
    /// It is cut short, or has bytes left over.
    #[error("the lexicon table's size does not match its header")]
    WrongSize,
}

/// A view of a compiled lexicon. Every read is checked, so any bytes are safe to use.
#[derive(Clone, Copy)]
pub struct Lexicon<'a> {
    filter: &'a [u8],
    edges: &'a [[u8; Edge::BYTES]],
    words: &'a [[u8; Word::BYTES]],
}

impl<'a> Lexicon<'a> {
    /// Reads the header alone.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, LexiconError> {
        let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or(LexiconError::WrongSize)?;
        let &[MAGIC, filter, edges, words] = header.as_chunks().0 else {
            return Err(LexiconError::UnknownVersion);
        };
        let [filter, edges, words] = [filter, edges, words].map(u32::from_le_bytes).map(u64::from);
        let edge_bytes = edges * Edge::BYTES as u64;
        if filter + edge_bytes + words * Word::BYTES as u64 != rest.len() as u64 {
            return Err(LexiconError::WrongSize);
        }
        let (filter, rest) = rest.split_at(filter as usize);
        let (edges, words) = rest.split_at(edge_bytes as usize);
        Ok(Self { filter, edges: edges.as_chunks().0, words: words.as_chunks().0 })
    }

    /// False if no word has this clue.
    #[inline(always)]
    pub(super) fn may_have(&self, clue: Clue) -> bool {
        let (byte, mask) = clue.place(self.filter.len());
        self.filter.get(byte).is_some_and(|bits| bits & mask != 0)
    }

    /// The edge that leaves node `parent` by `character`, and the node that it leads to.
    #[inline(always)]
    pub(super) fn follow(&self, parent: u32, character: char) -> Option<(u32, Edge)> {
        let home = Edge::home(parent, character, self.edges.len());
        let wanted = Edge::new(parent, character, None, false).0;
        for (slot, bytes) in (home..).zip(self.edges.get(home..)?).take(MAX_PROBES) {
            match u64::from_le_bytes(*bytes) {
                0 => break,
                bits if bits & Edge::KEY == wanted => return Some((slot as u32 + 1, Edge(bits))),
                _ => {}
            }
        }
        None
    }

    /// The edge that leads to `node`, which is its slot plus one.
    pub fn edge_to(&self, node: u32) -> Option<Edge> {
        let bytes = self.edges.get(node.checked_sub(1)? as usize)?;
        Some(Edge(u64::from_le_bytes(*bytes)))
    }

    /// The size of the hash table, and so the greatest node.
    pub fn slots(&self) -> usize {
        self.edges.len()
    }

    /// The word that ends with this edge, if one does.
    #[inline]
    pub fn word(&self, edge: Edge) -> Option<Word> {
        let index = Edge::field(edge.0 >> 42).checked_sub(1)?;
        Word::from_bytes(*self.words.get(index as usize)?)
    }
}

impl core::fmt::Debug for Lexicon<'_> {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        out.debug_struct("Lexicon").field("slots", &self.slots()).finish_non_exhaustive()
    }
}

/// From the lowest bit: 21 each of character, parent node and word number (0 for none), and one
/// that says whether longer entries go on from here. An empty slot is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edge(pub u64);

impl Edge {
    /// The size of a slot.
    pub const BYTES: usize = 8;
    /// The node where every entry begins.
    pub const ROOT: u32 = 0;
    /// The greatest number of a node or word.
    pub const MAX_NUMBER: u32 = (1 << 21) - 1;
    const KEY: u64 = (1 << 42) - 1;

    /// Packs the fields. Numbers must not exceed [`MAX_NUMBER`](Self::MAX_NUMBER).
    #[inline]
    pub fn new(parent: u32, character: char, word_index: Option<u32>, continues: bool) -> Self {
        let word = u64::from(word_index.map_or(0, |index| index + 1));
        Self(character as u64 | u64::from(parent) << 21 | word << 42 | u64::from(continues) << 63)
    }

    /// The first slot in which to look for an edge.
    #[inline]
    pub fn home(parent: u32, character: char, slots: usize) -> usize {
        scale(mix(character as u32, parent), slots)
    }

    /// The character that the edge reads.
    pub fn character(self) -> Option<char> {
        char::from_u32(Self::field(self.0))
    }

    /// The node that the edge leaves.
    pub fn parent(self) -> u32 {
        Self::field(self.0 >> 21)
    }

    #[inline]
    pub(super) fn ends_word(self) -> bool {
        Self::field(self.0 >> 42) != 0
    }

    #[inline]
    pub(super) fn continues(self) -> bool {
        self.0 >> 63 == 1
    }

    fn field(bits: u64) -> u32 {
        bits as u32 & Self::MAX_NUMBER
    }
}

/// What a word does in a sentence. The discriminants are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Has intensities. With a weight too, it is a degree adverb right before another (好, pretty).
    Feeling,
    /// A feeling that no modifier touches: laughter, thanks, a sigh.
    Interjection,
    /// Like an interjection, and adds δ to the feelings of its clause.
    Emoticon,
    /// Multiplies the next feeling by its weight.
    Degree,
    /// Multiplies the feeling just before it (极了, at all).
    DegreeAfter,
    /// Multiplies the next feeling by minus its weight.
    Negator,
    /// Begins a clause, and multiplies the rest of the sentence by its weight.
    Adversative,
    /// Ends a clause.
    Pause,
    /// Ends a sentence, and adds its weight as ω to the feelings of the last clause.
    Stop,
    /// Has no feeling, and hides the entries inside it (垃圾回收).
    Ordinary,
    /// A dictionary word that may take a character from an entry beside it (困难 in 困难过程).
    Neighbour,
}

impl Role {
    /// In the order of the discriminants.
    pub const ALL: [Self; 11] = [
        Self::Feeling,
        Self::Interjection,
        Self::Emoticon,
        Self::Degree,
        Self::DegreeAfter,
        Self::Negator,
        Self::Adversative,
        Self::Pause,
        Self::Stop,
        Self::Ordinary,
        Self::Neighbour,
    ];
}

/// All that the lexicon knows of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    /// What it does.
    pub role: Role,
    /// Its factor, or what it adds, in hundredths.
    pub weight: u8,
    /// How firmly the word holds its first character: the log of its frequency over that of the
    /// rest. Of two words that share a character, the firmer gives the likelier segmentation.
    pub head_bond: i8,
    /// The same for its last character.
    pub tail_bond: i8,
    /// In hundredths, by [`Emotion::ALL`](super::Emotion::ALL).
    pub intensities: [u8; 8],
}

impl Word {
    /// The size of a stored word.
    pub const BYTES: usize = 12;

    /// The stored form: the fields in order.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        let (head, tail) = (self.head_bond.cast_unsigned(), self.tail_bond.cast_unsigned());
        bytes[..4].copy_from_slice(&[self.role as u8, self.weight, head, tail]);
        bytes[4..].copy_from_slice(&self.intensities);
        bytes
    }

    #[inline]
    fn from_bytes([role, weight, head, tail, intensities @ ..]: [u8; Self::BYTES]) -> Option<Self> {
        let role = *Role::ALL.get(usize::from(role))?;
        let (head_bond, tail_bond) = (head.cast_signed(), tail.cast_signed());
        Some(Self { role, weight, head_bond, tail_bond, intensities })
    }
}
