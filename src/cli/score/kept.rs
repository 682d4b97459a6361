//! `--keep-columns`: carries the input's other columns into the results.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use classpulse_formats::output::{printable, push_csv_cell, push_json_string};
use classpulse_formats::{Message, ReadOptions, Source, Summary};

use super::layout::Layout;

/// As many as a spreadsheet opens, less room for ours.
const MOST_CSV_COLUMNS: usize = 16_000;

#[derive(Default)]
pub struct KeptColumns {
    is_csv: bool,
    /// The last message's column names, as given and made distinct.
    given: Vec<String>,
    distinct: Vec<String>,
    /// The columns of the CSV, and which of the last message's fills each.
    header: Vec<String>,
    places: HashMap<String, usize>,
    fillers: Vec<Option<usize>>,
    is_header_closed: bool,
}

impl KeptColumns {
    /// CSV names its columns first, so files are read once for their names. A stream cannot be,
    /// and has those of its first message.
    pub fn new(layout: &Layout, sources: &[Source], options: &ReadOptions) -> Self {
        let mut kept = Self { is_csv: layout.is_csv(), ..Self::default() };
        for source in sources.iter().filter(|source| layout.is_csv() && source.is_file()) {
            // The real pass meets any failure again, and reports it in its place.
            let _ = source.read(options, &mut Summary::default(), |message| kept.meet(message, ""));
        }
        kept.given.clear();
        kept.fillers.fill(None);
        kept
    }

    /// The columns of the CSV, to which none can be added afterwards.
    pub fn close_header(&mut self) -> &[String] {
        self.is_header_closed = true;
        &self.header
    }

    /// Appends what follows the results in this message's record.
    pub fn push(&mut self, message: &Message, file: &str, output: &mut Vec<u8>) -> Result<()> {
        self.meet(message, file)?;
        if self.is_csv {
            for filler in &self.fillers {
                output.push(b',');
                push_csv_cell(output, filler.map_or("", |index| message.columns[index].1));
            }
            return Ok(());
        }
        output.extend_from_slice(b",\"columns\":{");
        for (name, (_, value)) in self.distinct.iter().zip(&message.columns) {
            push_json_string(output, name);
            output.push(b':');
            push_json_string(output, value);
            output.push(b',');
        }
        output.pop_if(|last| *last == b',');
        output.push(b'}');
        Ok(())
    }

    fn meet(&mut self, message: &Message, file: &str) -> Result<()> {
        let names = || message.columns.iter().map(|(name, _)| *name);
        if names().eq(&self.given) {
            return Ok(());
        }
        self.given = names().map(String::from).collect();
        self.distinct = distinct(names());
        if !self.is_csv {
            return Ok(());
        }
        self.fillers.fill(None);
        for (index, name) in self.distinct.iter().enumerate() {
            if !self.places.contains_key(name) {
                ensure!(
                    !self.is_header_closed && self.header.len() < MOST_CSV_COLUMNS,
                    "{file}: row {}: the CSV header has no room for the new column '{}'; use \
                     --format jsonl",
                    message.row,
                    printable(name)
                );
                self.places.insert(name.clone(), self.header.len());
                self.header.push(name.clone());
                self.fillers.push(None);
            }
            self.fillers[self.places[name]] = Some(index);
        }
        Ok(())
    }
}

/// A name that is empty or comes again gets its position.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::from([String::new()]);
    let rename = |(position, name): (usize, &str)| {
        let mut name = name.to_owned();
        while !taken.insert(name.clone()) {
            name = format!("{name}_{position}");
        }
        name
    };
    (1..).zip(names).map(rename).collect()
}
