//! Chooses the words of a table: one entry for each folded spelling, within a budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use classpulse_engine::Folding;
use classpulse_engine::sma::table::Role;

use super::entry::Entry;
use super::{boundaries, trie};

/// Entries by their folded text.
pub type Listed = BTreeMap<String, Entry>;

pub fn compile(entries: &[Entry], folding: &Folding, max_bytes: Option<usize>) -> Vec<u8> {
    let listed = resolve(entries, folding);
    let mut ranked: Vec<_> = listed.iter().collect();
    ranked.sort_by_key(|(_, entry)| Reverse(usefulness(entry)));
    let words: Vec<_> =
        ranked.iter().map(|&(text, entry)| (text.clone(), boundaries::bind(text, entry))).collect();
    let neighbours = boundaries::neighbours(&words, &listed, folding);
    let whole = trie::write(words.iter().chain(neighbours.iter().map(|(_, word)| word)));
    let Some(max_bytes) = max_bytes.filter(|&max_bytes| whole.len() > max_bytes) else {
        return whole;
    };
    let with_best = |kept: usize| {
        let needed = neighbours.iter().filter(|(first_rival, _)| *first_rival < kept);
        trie::write(words[..kept].iter().chain(needed.take(kept / 2).map(|(_, word)| word)))
    };
    let sizes: Vec<usize> = (1..=words.len()).collect();
    with_best(sizes.partition_point(|&kept| with_best(kept).len() <= max_bytes))
}

fn resolve(entries: &[Entry], folding: &Folding) -> Listed {
    // No list can spell a line break.
    let mut listed = Listed::from([("\n".to_owned(), Entry::new("\n", Role::Stop))]);
    for entry in entries {
        let text: String = entry.text.chars().map(|character| folding.fold(character)).collect();
        let is_covered = || listed.contains_key(&text) || is_modified_feeling(&text, &listed);
        if !entry.yields || !is_covered() {
            listed.insert(text, entry.clone());
        }
    }
    listed
}

/// Whether the rules already read `text`, as they do 不高兴, 很棒 and 高兴极了.
pub fn is_modified_feeling(text: &str, listed: &Listed) -> bool {
    text.char_indices().skip(1).any(|(split, _)| {
        let (head, tail) = (text[..split].trim_end(), &text[split..]);
        let is_inside_word = text.is_ascii() && head.len() == split;
        match (listed.get(head), listed.get(tail)) {
            _ if is_inside_word => false,
            (Some(head), Some(tail)) if head.is_modifier() => tail.has_feeling(),
            (Some(head), Some(tail)) => head.has_feeling() && tail.role == Role::DegreeAfter,
            (Some(head), None) => head.is_modifier() && is_modified_feeling(tail, listed),
            (None, _) => false,
        }
    })
}

/// How much feeling a word finds for the room that it takes. Grammar comes before all else.
fn usefulness(entry: &Entry) -> u64 {
    let Some(count) = entry.count else {
        let tier = if entry.yields { 0 } else { u64::MAX - 1 };
        return tier + u64::from(!entry.has_feeling());
    };
    let intensity = u64::from(entry.intensities.into_iter().max().unwrap_or(0));
    (u64::from(count) + 1) * intensity * intensity / entry.text.chars().count().max(1) as u64
}
