//! Finds a table's delimiter, and its header under any title rows.

use super::columns::position_by_name;
use super::delimited::{DELIMITERS, NO_DELIMITER, sample_rows};
use super::names::{GUESSED, Role, role_of};
use super::row::Row;
use crate::ReadOptions;
use crate::moment::decimal;

/// The header is looked for in this many rows.
pub(crate) const SAMPLE_ROWS: usize = 30;

#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub index: usize,
    /// How many of its cells are known names.
    known: usize,
    /// Whether one is a usual name of the text, and not just like one.
    names_text: bool,
}

/// The row with the most known column names, if that is not more likely a message.
pub(crate) fn find(rows: &[Row], options: &ReadOptions) -> Option<Header> {
    let mut best: Option<Header> = None;
    for (index, row) in rows.iter().enumerate() {
        let roles: Vec<_> = row.iter().filter_map(role_of).collect();
        let chosen = options.text_column.as_deref().and_then(|name| position_by_name(row, name));
        let chosen = chosen.filter(|index| decimal(row.get(*index)).is_none()).is_some();
        let names_text =
            chosen || roles.iter().any(|(role, rank)| *role == Role::Text && *rank < GUESSED);
        let known = roles.iter().filter(|(_, rank)| *rank < GUESSED).count() + usize::from(chosen);
        let above = &rows[..index];
        let under_title = above.iter().all(|title| title.filled() < row.filled())
            || (index <= 5 && above.last().is_some_and(|gap| gap.filled() == 0));
        let has_numbers = row.iter().any(|cell| decimal(cell).is_some());
        let likely = known >= 2
            || (under_title
                && (chosen || !has_numbers)
                && (names_text || (!roles.is_empty() && row.filled() > 1)));
        // A title such as `弹幕` can be a known name too, but the header is wider.
        let better = |best: Header| {
            (known, row.filled()) > (best.known, rows[best.index].filled())
                && (known >= 2 || rows[best.index].filled() == 1)
        };
        if likely && best.is_none_or(better) {
            best = Some(Header { index, known, names_text });
        }
    }
    best
}

/// How a sample of delimited text is laid out.
pub(crate) struct Layout {
    pub delimiter: u8,
    pub rows: Vec<Row>,
    pub header: Option<Header>,
}

impl Layout {
    pub fn of(sample: &str, options: &ReadOptions) -> Self {
        let with = |delimiter| {
            let rows = sample_rows(sample, delimiter, SAMPLE_ROWS);
            Self { delimiter, header: find(&rows, options), rows }
        };
        let used =
            DELIMITERS.into_iter().rev().filter(|delimiter| sample.as_bytes().contains(delimiter));
        let best = used.map(with).filter(Self::has_columns).max_by_key(|layout| {
            (
                layout.header.map(|header| header.known),
                layout.regularity(),
                layout.delimiter == b'\t',
            )
        });
        match (best, with(NO_DELIMITER)) {
            (Some(best), single) if best.header.is_some() || single.header.is_none() => best,
            (_, single) => single,
        }
    }

    fn has_columns(&self) -> bool {
        match self.header {
            Some(header) => self.rows[header.index].len() > 1,
            None => self.regularity() >= 80,
        }
    }

    /// The percentage of rows, from the header on, that have the commonest number of cells above one.
    fn regularity(&self) -> usize {
        let body = &self.rows[self.header.map_or(0, |header| header.index)..];
        let lengths: Vec<usize> =
            body.iter().filter(|row| row.filled() > 0).map(Row::len).collect();
        let alike = |length: &usize| lengths.iter().filter(|other| *other == length).count();
        let commonest = lengths.iter().filter(|length| **length > 1).map(alike).max();
        commonest.map_or(0, |count| count * 100 / lengths.len())
    }
}

/// Whether the content alone shows a table. Sentences with commas in them do not.
pub(crate) fn is_table(sample: &str, options: &ReadOptions) -> bool {
    let layout = Layout::of(sample, options);
    let Some(header) = layout.header else { return false };
    let names = &layout.rows[header.index];
    if names.len() == 1 {
        return header.index == 0 && names.get(0) == "text" && layout.rows.len() > 1;
    }
    let alone = header.index + 1 == layout.rows.len();
    if header.known >= 2 {
        (header.index == 0 && header.names_text) || layout.regularity() >= 60
    } else {
        header.names_text && !alone && layout.regularity() >= 90
    }
}

/// For a table whose column names mean nothing to us: the delimiter that splits the most rows.
pub(crate) fn likeliest_delimiter(sample: &str) -> u8 {
    let layouts = DELIMITERS.into_iter().rev().map(|delimiter| {
        let rows = sample_rows(sample, delimiter, SAMPLE_ROWS);
        let split = rows.iter().filter(|row| row.len() > 1).count();
        (
            split,
            Layout { delimiter, rows, header: None }.regularity(),
            delimiter == b'\t',
            delimiter,
        )
    });
    layouts
        .max_by_key(|&(split, regularity, is_tab, _)| (split, regularity, is_tab && split > 0))
        .map_or(b',', |best| best.3)
}
