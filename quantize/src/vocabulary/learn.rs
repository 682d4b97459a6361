use super::{SPECIAL_TOKENS, Vocabulary};
use crate::folding;
use classpulse_engine::text::{Folding, Piece, Symbol, for_each_symbol};
use std::collections::{HashMap, HashSet};

/// A token that is used once teaches nothing, and its text is better spent on `[UNK]`.
const MIN_USES: u64 = 2;
/// One token in this many is kept for parts of the words that did not get one.
const PARTS_SHARE: usize = 7;

type Uses = HashMap<String, u64>;

impl Vocabulary {
    /// Chooses at most `size` tokens for `texts`.
    ///
    /// Ids are in order of frequency, so that the rows in most use share the cache.
    pub fn learn(texts: &[&str], size: usize) -> Self {
        let units = count_units(texts);
        let room = size.min(Self::MAX_SIZE).saturating_sub(SPECIAL_TOKENS.len());

        // With every letter there, any word can be spelled.
        let letters = ('a'..='z').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
        let mut chosen: HashSet<String> = letters.take(room / 2).collect();
        let whole = units.iter().filter(|(unit, _)| unit.len() <= Piece::MAX_LENGTH);
        choose(&mut chosen, whole, room - room / PARTS_SHARE);
        let parts = count_parts(units.iter().filter(|(unit, _)| !chosen.contains(*unit)));
        choose(&mut chosen, parts.iter(), room);

        let draft = Self::of(chosen.iter());
        let mut uses: Uses = chosen.into_iter().map(|token| (token, 0)).collect();
        for (unit, count) in &units {
            for id in draft.encode(unit) {
                uses.entry(draft.tokens[id as usize].clone()).and_modify(|uses| *uses += count);
            }
        }
        // Parts that longer ones shadow make way for the next most frequent whole units.
        uses.retain(|token, uses| *uses >= MIN_USES || token.trim_start_matches("##").len() == 1);
        let spare = by_frequency(units.iter().filter(|(unit, _)| !uses.contains_key(*unit)));
        let spare =
            spare.filter(|&(unit, &count)| count >= MIN_USES && unit.len() <= Piece::MAX_LENGTH);
        Self::of(by_frequency(uses.iter()).chain(spare).take(room).map(|(token, _)| token))
    }

    fn of<'t>(tokens: impl Iterator<Item = &'t String>) -> Self {
        let tokens = SPECIAL_TOKENS.into_iter().map(str::to_owned).chain(tokens.cloned());
        Self::new(tokens.collect()).expect("learnt tokens are distinct characters and pieces")
    }
}

/// Counts words and single characters.
fn count_units(texts: &[&str]) -> Uses {
    let table = folding::compile();
    let folding = Folding::parse(&table).expect("this table was just compiled");
    let (mut units, mut word) = (Uses::new(), String::new());
    for text in texts {
        let mut count = |unit: &str| match units.get_mut(unit) {
            Some(uses) => *uses += 1,
            None => drop(units.insert(unit.to_owned(), 1)),
        };
        for_each_symbol(text, &folding, |symbol, _| {
            if let Symbol::Letter(letter) = symbol {
                return word.push(letter.into());
            }
            if !word.is_empty() {
                count(&word);
                word.clear();
            }
            if let Symbol::Character(character) = symbol {
                count(character.encode_utf8(&mut [0; 4]));
            }
        });
    }
    units
}

/// Counts the starts and ends of `words`.
fn count_parts<'u>(words: impl Iterator<Item = (&'u String, &'u u64)>) -> Uses {
    let mut parts = Uses::new();
    for (word, uses) in words.filter(|(word, _)| word.is_ascii()) {
        for length in 2..word.len().min(8) {
            *parts.entry(word[..length].to_owned()).or_default() += uses;
            *parts.entry(format!("##{}", &word[word.len() - length..])).or_default() += uses;
        }
    }
    parts
}

fn choose<'u>(
    chosen: &mut HashSet<String>,
    candidates: impl Iterator<Item = (&'u String, &'u u64)>,
    size: usize,
) {
    for (token, _) in by_frequency(candidates).take_while(|&(_, &uses)| uses >= MIN_USES) {
        if chosen.len() < size {
            chosen.insert(token.clone());
        }
    }
}

fn by_frequency<'u>(
    uses: impl Iterator<Item = (&'u String, &'u u64)>,
) -> std::vec::IntoIter<(&'u String, &'u u64)> {
    let mut sorted: Vec<_> = uses.collect();
    sorted.sort_unstable_by_key(|&(token, uses)| (std::cmp::Reverse(uses), token));
    sorted.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;
    use classpulse_engine::text::UNKNOWN;

    #[test]
    fn frequent_tokens_come_first_and_any_word_can_be_spelled() {
        let texts = ["好 the 好 the 好课", "好课 the 好", "罕"];
        let vocabulary = Vocabulary::learn(&texts, 200);
        assert_eq!(vocabulary.tokens()[4..7], ["好", "the", "课"]);
        assert_eq!(vocabulary.encode("罕"), [u32::from(UNKNOWN)]);
        assert!(!vocabulary.encode("xylophone").contains(&UNKNOWN.into()));
    }

    #[test]
    fn the_size_is_a_limit() {
        let text: String = ('一'..'俿').collect();
        assert_eq!(Vocabulary::learn(&[&text, &text], 300).size(), 300);
    }
}
