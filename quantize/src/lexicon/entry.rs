//! A listed word, and the rows that lists are made of.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use classpulse_engine::sma::Emotion;
use classpulse_engine::sma::table::{MAX_WORD_CHARACTERS, Role};

/// A word as a list gives it, before folding. Numbers are in hundredths.
#[derive(Clone, Debug)]
pub struct Entry {
    pub text: String,
    pub role: Role,
    pub weight: u8,
    pub intensities: [u8; 8],
    /// How many messages of a corpus hold the word. One without a count outlasts any budget cut.
    pub count: Option<u32>,
    /// From a published lexicon, which only fills gaps: it never replaces an earlier entry.
    pub yields: bool,
}

impl Entry {
    pub fn new(text: &str, role: Role) -> Self {
        let text = text.to_owned();
        Self { text, role, weight: 0, intensities: [0; 8], count: None, yields: false }
    }

    pub fn feeling(text: &str, emotion: Emotion, intensity: f32) -> Self {
        let mut entry = Self::new(text, Role::Feeling);
        entry.intensities[emotion as usize] = hundredths(intensity);
        entry
    }

    pub fn is_modifier(&self) -> bool {
        matches!(self.role, Role::Degree | Role::Negator)
            || self.role == Role::Feeling && self.weight > 0
    }

    pub fn has_feeling(&self) -> bool {
        self.intensities != [0; 8]
    }
}

pub fn hundredths(value: f32) -> u8 {
    (value * 100.0).round() as u8
}

/// Joins the rows that one list has for one word, keeping each emotion's greatest intensity.
pub fn merge_senses(rows: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    let mut merged: Vec<Entry> = Vec::new();
    let mut places = HashMap::new();
    for row in rows {
        let place = *places.entry((row.text.to_lowercase(), row.role)).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(first) => {
                for (kept, other) in first.intensities.iter_mut().zip(row.intensities) {
                    *kept = other.max(*kept);
                }
            }
            None => merged.push(row),
        }
    }
    merged
}

/// A row of a list, with its cells trimmed and no empty ones at the end.
#[derive(Clone, Debug)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// `None` for an empty row or a comment.
    pub fn new(line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let tidy = |cell: &str| cell.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut cells: Vec<String> = cells.into_iter().map(|cell| tidy(cell.as_ref())).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        (cells[0] != "#" && !cells[0].starts_with("# ")).then_some(Self { line, cells })
    }

    /// The cell in a column that the list may not have.
    pub fn cell(&self, column: Option<usize>) -> Option<&str> {
        Some(self.cells.get(column?)?.as_str()).filter(|cell| !cell.is_empty())
    }

    /// The cells, less any numbers after the first, such as the count in HowNet's header.
    pub fn without_numbers(&self) -> &[String] {
        let last = self.cells.iter().rposition(|cell| cell.parse::<f32>().is_err());
        &self.cells[..=last.unwrap_or(0)]
    }

    /// The first column that has one of these names.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let bare = |name: &str| name.replace([' ', '-', '_'], "").to_ascii_lowercase();
        self.cells.iter().position(|cell| names.iter().any(|name| bare(cell) == bare(name)))
    }
}

pub fn check_word(word: &str) -> Result<&str> {
    ensure!(!word.is_empty(), "the word is missing");
    ensure!(!word.contains(char::is_control), "the word holds a control character");
    ensure!(
        word.chars().count() <= MAX_WORD_CHARACTERS,
        "a word or phrase may have {MAX_WORD_CHARACTERS} characters at most"
    );
    Ok(word)
}

/// A number with a decimal point or comma.
pub fn number(cell: &str, what: &str, range: RangeInclusive<f32>) -> Result<f32> {
    let value = cell.replace(',', ".").parse().ok().filter(|value| range.contains(value));
    value.with_context(|| {
        format!("the {what} is {cell:?}: give a number from {} to {}", range.start(), range.end())
    })
}
