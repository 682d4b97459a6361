//! Messages on their way to the model, in buffers that are used again.

use std::ops::Range;

use classpulse::Scorer;
use classpulse_formats::Message;

use super::layout::{Layout, Record};
use super::tally::Tally;

/// Enough to make a hand-over between threads cheap, and little enough to stay in the cache.
const FULL_MESSAGES: usize = 1024;
const FULL_BYTES: usize = 64 * 1024;

/// Consecutive messages of one input.
#[derive(Default)]
pub struct Batch {
    /// The input's name.
    pub file: String,
    /// Any heading, and after [`Batch::score`] the records too.
    pub output: Vec<u8>,
    /// The input's other columns, already laid out.
    pub kept: Vec<u8>,
    strings: String,
    entries: Vec<Entry>,
}

struct Entry {
    row: u64,
    time: Option<f64>,
    id: Range<usize>,
    author: Range<usize>,
    text: Range<usize>,
    parent: Range<usize>,
    quoted: bool,
    kept_end: usize,
}

impl Batch {
    /// Adds a message, which owns what was added to `kept` since the last one.
    #[inline]
    pub fn push(&mut self, message: &Message) {
        let mut store = |text: Option<&str>| {
            let start = self.strings.len();
            text.inspect(|text| self.strings.push_str(text));
            start..self.strings.len()
        };
        self.entries.push(Entry {
            row: message.row,
            time: message.time,
            id: store(message.id),
            author: store(message.author),
            text: store(Some(message.text)),
            parent: store(message.parent),
            quoted: message.quoted,
            kept_end: self.kept.len(),
        });
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.output.is_empty()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries.len() >= FULL_MESSAGES || self.strings.len() + self.kept.len() >= FULL_BYTES
    }

    pub fn clear(&mut self) {
        self.output.clear();
        self.kept.clear();
        self.strings.clear();
        self.entries.clear();
    }

    /// Appends a record for each message to `output`.
    pub fn score(&mut self, scorer: &mut Scorer, layout: &Layout, tally: &mut Tally) {
        let string = |range: &Range<usize>| &self.strings[range.clone()];
        let optional = |range: &Range<usize>| (!range.is_empty()).then(|| string(range));
        let texts: Vec<&str> = self.entries.iter().map(|entry| string(&entry.text)).collect();
        let explained = if layout.explains { &texts[..] } else { &[] };
        let explanations: Vec<_> = explained.iter().map(|text| scorer.explain(text)).collect();
        let mut kept_start = 0;
        scorer.score_batch(&texts, |index, score| {
            let entry = &self.entries[index];
            let record = Record {
                file: layout.names_files.then_some(&self.file),
                row: entry.row,
                id: optional(&entry.id),
                time: entry.time,
                author: optional(&entry.author),
                text: texts[index],
                parent: optional(&entry.parent),
                quoted: entry.quoted,
                score: &score,
                explanation: explanations.get(index),
                kept: &self.kept[kept_start..entry.kept_end],
            };
            kept_start = entry.kept_end;
            tally.add(&score);
            layout.push_record(&record, &mut self.output);
        });
    }
}
