//! Writes words into the layout of [`classpulse_engine::sma::table`], and reads them back.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use classpulse_engine::sma::table::{
    Clue, Edge, Lexicon, MAGIC, MAX_PROBES, MAX_WORD_CHARACTERS, Word,
};

/// At 24 bits to a clue, about one look in 25 passes the filter in vain.
const FILTER_BYTES_PER_CLUE: usize = 3;

struct Node {
    parent: usize,
    character: char,
    word: Option<u32>,
    continues: bool,
}

/// Earlier words get the slots that are found soonest.
pub fn write<'a>(words: impl Iterator<Item = &'a (String, Word)>) -> Vec<u8> {
    let mut nodes = vec![Node { parent: 0, character: '\0', word: None, continues: true }];
    let mut children = BTreeMap::new();
    let (mut records, mut record_numbers) = (Vec::new(), BTreeMap::new());
    let mut clues = BTreeSet::new();
    for (text, word) in words {
        let mut node = 0;
        for character in text.chars() {
            let parent = node;
            nodes[parent].continues = true;
            node = *children.entry((parent, character)).or_insert_with(|| {
                nodes.push(Node { parent, character, word: None, continues: false });
                nodes.len() - 1
            });
        }
        nodes[node].word = Some(*record_numbers.entry(*word).or_insert_with(|| {
            records.push(word.to_bytes());
            records.len() as u32 - 1
        }));
        clues.extend(Clue::all_for(text, word.role).into_iter().flatten());
    }
    let mut filter = vec![0; clues.len() * FILTER_BYTES_PER_CLUE];
    for clue in clues {
        let (byte, mask) = clue.place(filter.len());
        filter[byte] |= mask;
    }
    let mut slots = nodes.len() * 3 / 2;
    let edges = loop {
        match place(&nodes, slots) {
            Some(edges) => break edges,
            None => slots += slots / 200 + 1,
        }
    };
    let mut table = MAGIC.to_vec();
    table.extend([filter.len(), slots, records.len()].map(|n| (n as u32).to_le_bytes()).concat());
    table.extend(filter);
    table.extend(edges.iter().flat_map(|edge| edge.0.to_le_bytes()));
    table.extend(records.concat());
    table
}

/// `None` if some edge finds no free slot near its home.
fn place(nodes: &[Node], slots: usize) -> Option<Vec<Edge>> {
    let mut edges = vec![Edge::default(); slots];
    let mut numbers = vec![Edge::ROOT];
    for node in &nodes[1..] {
        let parent = numbers[node.parent];
        let home = Edge::home(parent, node.character, slots);
        let slot = (home..slots).take(MAX_PROBES).find(|&slot| edges[slot] == Edge::default())?;
        edges[slot] = Edge::new(parent, node.character, node.word, node.continues);
        numbers.push(slot as u32 + 1);
    }
    Some(edges)
}

pub fn read(lexicon: Lexicon) -> Result<Vec<(String, Word)>> {
    let edges = (1..=lexicon.slots() as u32).filter_map(|node| lexicon.edge_to(node));
    let words = edges.filter_map(|edge| Some((edge, lexicon.word(edge)?)));
    let spelt = words.map(|(edge, word)| Some((spell(lexicon, edge)?, word)));
    spelt.collect::<Option<_>>().context("the lexicon table is damaged")
}

fn spell(lexicon: Lexicon, mut edge: Edge) -> Option<String> {
    let mut backwards = Vec::new();
    for _ in 0..MAX_WORD_CHARACTERS {
        backwards.push(edge.character().filter(|&character| character != '\0')?);
        if edge.parent() == Edge::ROOT {
            return Some(backwards.into_iter().rev().collect());
        }
        edge = lexicon.edge_to(edge.parent())?;
    }
    None
}
