//! Finds the lexicon's words in a text, without segmenting the rest of it.

use core::ops::Range;

use super::clue::{Clue, Spelling};
use super::table::{Edge, Lexicon, MAX_WORD_CHARACTERS, Role, Word};
use crate::Folding;

/// Whether a character belongs to a script that puts spaces between words (Latin to Cyrillic).
#[inline]
pub(super) fn is_letter(character: char) -> bool {
    // Chinese leaves at the first comparison.
    character <= 'ԯ'
        && matches!(character, 'a'..='z' | '0'..='9' | 'A'..='Z' | 'À'..='Ö' | 'Ø'..='ɏ' | 'Ά'..)
}

/// Whether a character is Chinese, and so has no space to mark the end of its word.
#[inline]
pub fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9FFF}')
}

/// A word of the lexicon, where it stands in the text.
pub(super) struct Found {
    pub span: Range<usize>,
    /// The trie's node, which tells one entry from another.
    pub node: u32,
    pub word: Word,
}

pub(super) struct Scanner<'a> {
    pub lexicon: Lexicon<'a>,
    pub folding: &'a Folding<'a>,
    pub text: &'a str,
}

/// Stands for the characters before and after the text. No entry holds it.
const NOTHING: char = '\0';

/// A place in the text, with its character and the next one folded.
#[derive(Clone, Copy)]
struct Cursor {
    start: usize,
    current: char,
    end: usize,
    next: char,
    next_end: usize,
}

/// An entry that the text has, and the place of its last character.
#[derive(Clone, Copy)]
struct Match {
    last: Cursor,
    node: u32,
    edge: Edge,
}

impl Scanner<'_> {
    /// Visits the longest entry at each place, from left to right, without overlaps.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Found)) {
        let mut cursor = self.cursor_at(0);
        let mut previous = NOTHING;
        let mut free = 0;
        while cursor.start < self.text.len() {
            let (may_start, last) = if is_letter(cursor.current) {
                self.read_spelt_word(cursor)
            } else {
                let single = self.lexicon.may_have(Clue::Single(cursor.current));
                (single | self.lexicon.may_have(Clue::Start(cursor.current, cursor.next)), cursor)
            };
            let found = if may_start { self.word_at(cursor, previous, free) } else { None };
            if let Some((Match { last, node, .. }, word)) = found
                && word.role != Role::Neighbour
            {
                visit(Found { span: cursor.start..last.end, node, word });
                (cursor, free) = (last, last.end);
            } else {
                cursor = last;
            }
            // No entry begins with a space.
            if cursor.next == ' ' {
                cursor = self.advance(cursor);
            }
            previous = cursor.current;
            cursor = self.advance(cursor);
        }
    }

    /// Whether an entry may begin with the run of letters at `first`, and the run's last place.
    #[inline(always)]
    fn read_spelt_word(&self, first: Cursor) -> (bool, Cursor) {
        let mut spelling = Spelling::default().then(first.current);
        let mut last = first;
        while is_letter(last.next) {
            (last.start, last.current, last.end) = (last.end, last.next, last.next_end);
            spelling = spelling.then(last.current);
            // Most letters need no decoding or folding.
            while let Some(&byte @ b'a'..=b'z') = self.text.as_bytes().get(last.end) {
                (last.start, last.current, last.end) = (last.end, byte.into(), last.end + 1);
                spelling = spelling.then(last.current);
            }
            (last.next, last.next_end) = self.character_at(last.end);
        }
        let (beyond, _) = self.character_at(last.next_end);
        let may_start = self.lexicon.may_have(Clue::Spelt(spelling.hash))
            | self.lexicon.may_have(Clue::Phrase(spelling.hash, beyond))
            | (beyond == ' ' && last.next == ' ');
        (may_start, last)
    }

    /// The word that begins at `first`, once those on either side have claimed their characters.
    /// The text before `free` belongs to an earlier word.
    #[inline(always)]
    fn word_at(&self, first: Cursor, previous: char, free: usize) -> Option<(Match, Word)> {
        let found = self.longest(first, usize::MAX)?;
        let (last, word) = (found.last, self.lexicon.word(found.edge)?);
        if !is_han(last.current) {
            // "i<3" holds no heart.
            let is_glued =
                is_letter(previous) && first.current.is_ascii() && is_letter(last.current);
            return (!is_glued).then_some((found, word));
        }
        let may_overlap = |left, right| self.lexicon.may_have(Clue::Overlap(left, right));
        let right = (last.start > first.start) & may_overlap(last.current, last.next);
        let left = (first.start > free) & may_overlap(previous, first.current);
        if left | right { self.settle(first, found, word, left) } else { Some((found, word)) }
    }

    /// Gives a character that two words share to the one with the firmer bond.
    #[inline(never)]
    fn settle(
        &self,
        first: Cursor,
        mut found: Match,
        mut word: Word,
        left: bool,
    ) -> Option<(Match, Word)> {
        let longest_word = |first, limit| {
            let found = self.longest(first, limit)?;
            Some((found, self.lexicon.word(found.edge)?))
        };
        let last = found.last;
        if last.start > first.start
            && last.next != last.current
            && let Some((right, rival)) = longest_word(last, usize::MAX)
            && right.last.end > last.end
            && rival.head_bond > word.tail_bond
        {
            (found, word) = longest_word(first, last.start)?;
        }
        if left
            && let Some((start, _)) = self.text.get(..first.start)?.char_indices().next_back()
            && let Some((_, rival)) = longest_word(self.cursor_at(start), first.end)
            && rival.role == Role::Neighbour
            && rival.tail_bond > word.head_bond
        {
            return None;
        }
        Some((found, word))
    }

    /// The longest entry from `cursor` to `limit` that does not end inside a spelt word.
    #[inline(always)]
    fn longest(&self, mut cursor: Cursor, limit: usize) -> Option<Match> {
        let (mut node, mut edge) = self.lexicon.follow(Edge::ROOT, cursor.current)?;
        let mut best = None;
        let mut run = 1;
        for length in 1..=MAX_WORD_CHARACTERS {
            let Cursor { current, next, .. } = cursor;
            let is_endless_run = length == MAX_WORD_CHARACTERS && next == current;
            if edge.ends_word() && (!(is_letter(current) && is_letter(next)) || is_endless_run) {
                best = Some(Match { last: cursor, node, edge });
            }
            run = if next == current { run + 1 } else { 1 };
            if cursor.next_end > limit {
                break;
            } else if edge.continues()
                && let Some(step) = self.lexicon.follow(node, next)
            {
                (node, edge) = step;
            } else if run == 1 || !self.is_drawn_out(cursor, run) {
                break;
            } else if length == 1 && best.is_none() && !is_letter(current) {
                // The filter does not let such a start through, except by chance.
                break;
            }
            cursor = self.advance(cursor);
        }
        best
    }

    /// Whether the next character, the `run`th of its kind, only stretches a word: 哈哈哈哈,
    /// "sooo", 23333. A double letter is spelling ("god" is not "good"), and each emoji counts.
    fn is_drawn_out(&self, cursor: Cursor, run: u32) -> bool {
        if is_letter(cursor.next) {
            run > 2 || self.advance(cursor).next == cursor.next
        } else {
            is_han(cursor.next) || cursor.next == ' '
        }
    }

    #[inline(always)]
    fn cursor_at(&self, start: usize) -> Cursor {
        let (current, end) = self.character_at(start);
        let (next, next_end) = self.character_at(end);
        Cursor { start, current, end, next, next_end }
    }

    #[inline(always)]
    fn advance(&self, cursor: Cursor) -> Cursor {
        let (next, next_end) = self.character_at(cursor.next_end);
        Cursor { start: cursor.end, current: cursor.next, end: cursor.next_end, next, next_end }
    }

    /// The folded character at `position`, and where it ends.
    #[inline(always)]
    fn character_at(&self, position: usize) -> (char, usize) {
        match self.text.as_bytes().get(position) {
            Some(&byte @ (b'a'..=b'z' | b' ')) => return (byte.into(), position + 1),
            Some(_) => {}
            None => return (NOTHING, position),
        }
        let mut rest = self.text.get(position..).unwrap_or_default().chars();
        let character = rest.next().map_or(NOTHING, |raw| self.folding.fold(raw));
        (character, self.text.len() - rest.as_str().len())
    }
}
