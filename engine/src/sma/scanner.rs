//! Finds the lexicon's words in a text, without segmenting the rest of it.

use core::ops::Range;

use super::table::{Edge, Lexicon, MAX_WORD_CHARACTERS, Role, Word};
use crate::Folding;

/// Whether a character belongs to a script that puts spaces between words (Latin to Cyrillic).
#[inline]
pub(super) fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, 'À'..='Ö' | 'Ø'..='ɏ' | 'Ά'..='ԯ')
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

impl Scanner<'_> {
    /// Visits the longest entry at each place, from left to right, without overlaps.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Found)) {
        let mut resume = 0;
        while let Some(found) = self.next_after(resume) {
            resume = found.span.end;
            visit(found);
        }
    }

    fn next_after(&self, resume: usize) -> Option<Found> {
        let mut characters = self.characters(resume..self.text.len());
        let (mut start, mut first) = (resume, characters.next()?.1);
        let mut inside_word = false;
        loop {
            let next = characters.next();
            let second = next.map_or(' ', |(_, character)| character);
            if !inside_word
                && self.lexicon.may_start(first, second)
                && let Some(found) = self.word_at(start, resume)
            {
                return Some(found);
            }
            inside_word = is_letter(first) && is_letter(second);
            (start, first) = next?;
        }
    }

    /// The word that begins at `start`, once those on either side have claimed their characters.
    /// The text before `free` belongs to an earlier word.
    fn word_at(&self, start: usize, free: usize) -> Option<Found> {
        let mut found = self.longest(start..self.text.len())?;
        let (last_start, last) = self.before(found.span.end)?;
        if !is_han(last) {
            // "i<3" holds no heart.
            let is_glued = is_letter(last)
                && self.text.as_bytes()[start].is_ascii()
                && self.before(start).is_some_and(|(_, previous)| is_letter(previous));
            return (!is_glued).then_some(found);
        }
        if last_start > start
            && let Some(right) = self.longest(last_start..self.text.len())
            && right.span.end > found.span.end
            && right.word.head_bond > found.word.tail_bond
        {
            found = self.longest(start..last_start)?;
        }
        if start > free
            && let Some((previous_start, _)) = self.before(start)
            && let Some(left) = self.longest(previous_start..self.text.len())
            && left.word.role == Role::Neighbour
            && left.span.end > start
            && left.word.tail_bond > found.word.head_bond
        {
            return None;
        }
        Some(found)
    }

    /// The longest entry that begins `range` and does not end in the middle of a spelt word.
    fn longest(&self, range: Range<usize>) -> Option<Found> {
        let mut characters = self.characters(range.clone());
        let mut current = characters.next()?.1;
        let (mut node, mut edge) = self.lexicon.follow(Edge::ROOT, current)?;
        let mut best = None;
        let mut run = 1;
        for length in 1..=MAX_WORD_CHARACTERS {
            let (end, next) = characters.next().unwrap_or((range.end, '\0'));
            let is_endless_run = length == MAX_WORD_CHARACTERS && next == current;
            if (!(is_letter(current) && is_letter(next)) || is_endless_run)
                && let Some(word) = self.lexicon.word(edge)
            {
                best = Some(Found { span: range.start..end, node, word });
            }
            run = if next == current { run + 1 } else { 1 };
            if end == range.end {
                break;
            } else if edge.continues()
                && let Some(step) = self.lexicon.follow(node, next)
            {
                (node, edge) = step;
            } else if run == 1 || !self.is_drawn_out(next, run, end) {
                break;
            }
            current = next;
        }
        best
    }

    /// Whether the `run`th repeat of a character, at `position`, only stretches a word: 哈哈哈哈,
    /// "sooo", 23333. A double letter is spelling ("god" is not "good"), and each emoji counts.
    fn is_drawn_out(&self, character: char, run: u32, position: usize) -> bool {
        if !is_letter(character) {
            return is_han(character) || character == ' ';
        }
        let following = self.characters(position..self.text.len()).nth(1);
        run > 2 || following.is_some_and(|(_, following)| following == character)
    }

    #[inline]
    fn characters(&self, range: Range<usize>) -> impl Iterator<Item = (usize, char)> {
        let start = range.start;
        let characters = self.text.get(range).unwrap_or_default().char_indices();
        characters.map(move |(offset, raw)| (start + offset, self.folding.fold(raw)))
    }

    /// The character that ends at `position`, and where it starts.
    #[inline]
    fn before(&self, position: usize) -> Option<(usize, char)> {
        let (start, raw) = self.text.get(..position)?.char_indices().next_back()?;
        Some((start, self.folding.fold(raw)))
    }
}
