//! What the device needs of jieba's dictionary to tell where Chinese words begin and end.
//!
//! In 困难过程, 困难 and 难过 share a character. jieba gives it to the word that makes the whole
//! likelier, and that comes down to comparing one number of each word, its bond. So the table
//! needs only the bonds of the entries, and the dictionary words that could win against one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use classpulse_engine::Folding;
use classpulse_engine::sma::is_han;
use classpulse_engine::sma::table::{Role, Word};
use jieba_rs::Jieba;
use rayon::prelude::*;

use super::compile::{Listed, is_modified_feeling};
use super::entry::Entry;

static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

/// Frequencies are counts among the 60 million words behind jieba's dictionary.
const DICTIONARY_TOTAL: f64 = 6e7;
/// Rarer dictionary words are not worth their room.
const MIN_NEIGHBOUR_FREQUENCY: usize = 60;
const MIN_CHARACTER_FREQUENCY: usize = 10;
/// The dictionary counts news and books. Chat has more feelings, and slang that it lacks.
const CHAT_FACTOR: usize = 3;
const MIN_ENTRY_FREQUENCY: usize = 50;
/// Steps of a bond to a unit of natural logarithm.
const BOND_STEPS: f64 = 4.0;

/// An entry with its bonds.
pub fn bind(text: &str, entry: &Entry) -> Word {
    let (head_bond, tail_bond) = if text.contains(is_han) {
        bonds(text, JIEBA.suggest_freq(text).max(MIN_ENTRY_FREQUENCY) * CHAT_FACTOR)
    } else {
        (0, 0)
    };
    let Entry { role, weight, intensities, .. } = *entry;
    Word { role, weight, head_bond, tail_bond, intensities }
}

fn bonds(text: &str, frequency: usize) -> (i8, i8) {
    let bond = |rest: &str| {
        let rest = if rest.is_empty() { DICTIONARY_TOTAL } else { JIEBA.suggest_freq(rest) as f64 };
        ((frequency as f64 / rest).ln() * BOND_STEPS).round() as i8
    };
    let (mut without_first, mut without_last) = (text.chars(), text.chars());
    without_first.next();
    without_last.next_back();
    (bond(without_first.as_str()), bond(without_last.as_str()))
}

/// The place in `words`, and the bond, of each word that has some character at one of its ends.
type Rivals = BTreeMap<char, Vec<(usize, i8)>>;

/// The two-character dictionary words that would win a character from one of `words`, commonest
/// first. Each comes with the place in `words` of the first that it would win against.
pub fn neighbours(
    words: &[(String, Word)],
    listed: &Listed,
    folding: &Folding,
) -> Vec<(usize, (String, Word))> {
    let (mut heads, mut tails) = (Rivals::new(), Rivals::new());
    for (place, (text, word)) in words.iter().enumerate() {
        let mut characters = text.chars();
        let (first, last) = (characters.next(), text.chars().next_back());
        if let Some((first, last)) = first.zip(last).filter(|&(_, last)| is_han(last)) {
            heads.entry(first).or_default().push((place, word.head_bond));
            // A one-character entry loses to any word that it begins.
            let bond = if characters.next().is_some() { word.tail_bond } else { i8::MIN };
            tails.entry(last).or_default().push((place, bond));
        }
    }
    let first_beaten = |rivals: &Rivals, character: char, bond: i8| {
        rivals.get(&character)?.iter().find(|(_, rival)| bond > *rival).map(|&(place, _)| place)
    };
    let mut neighbours = Vec::new();
    for (first, last) in dictionary_pairs(&heads, &tails, folding) {
        let text = String::from_iter([first, last]);
        let frequency = JIEBA.suggest_freq(&text);
        if frequency < MIN_NEIGHBOUR_FREQUENCY
            || listed.contains_key(&text)
            || is_modified_feeling(&text, listed)
        {
            continue;
        }
        let (head_bond, tail_bond) = bonds(&text, frequency);
        let beaten =
            [first_beaten(&heads, last, tail_bond), first_beaten(&tails, first, head_bond)];
        if let Some(place) = beaten.into_iter().flatten().min() {
            let word = Word {
                role: Role::Neighbour,
                weight: 0,
                head_bond,
                tail_bond,
                intensities: [0; 8],
            };
            neighbours.push((frequency, (place, (text, word))));
        }
    }
    neighbours.sort_by_key(|&(frequency, _)| Reverse(frequency));
    neighbours.into_iter().map(|(_, neighbour)| neighbour).collect()
}

/// The dictionary's two-character words that end with a head or begin with a tail. jieba-rs cannot
/// list its words, so this asks about each pairing with a common character.
fn dictionary_pairs(heads: &Rivals, tails: &Rivals, folding: &Folding) -> BTreeSet<(char, char)> {
    if heads.is_empty() {
        return BTreeSet::new();
    }
    let is_common = |&character: &char| {
        folding.fold(character) == character
            && JIEBA.suggest_freq(character.encode_utf8(&mut [0; 4])) >= MIN_CHARACTER_FREQUENCY
    };
    let common: Vec<char> = ('\u{4E00}'..='\u{9FFF}').filter(is_common).collect();
    let heads: Vec<char> = heads.keys().copied().collect();
    let pairs_of = |&first: &char| {
        let mut pair = String::from(first);
        let is_word = move |&&last: &&char| {
            pair.truncate(first.len_utf8());
            pair.push(last);
            JIEBA.has_word(&pair)
        };
        let lasts = if tails.contains_key(&first) { &common } else { &heads };
        lasts.iter().filter(is_word).map(move |&last| (first, last))
    };
    common.par_iter().flat_map_iter(pairs_of).collect()
}
