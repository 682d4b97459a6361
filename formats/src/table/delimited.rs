//! Splits delimited text into rows. Unlike the `csv` crate, it takes a space before a quoted cell,
//! and a quote that is never closed costs no more than its own row.

use memchr::{memchr, memchr2};

use super::row::Row;
use crate::Result;
use crate::limits::RECORD_BYTES;
use crate::text::Text;

pub(crate) const DELIMITERS: [u8; 4] = *b",\t;|";
/// The delimiter of a table with one column: it occurs within no line.
pub(crate) const NO_DELIMITER: u8 = b'\n';

pub(crate) struct Split {
    length: usize,
    /// A cell opened with a quote that nothing closed, and was taken as it stands.
    pub stray_quote: bool,
}

pub(crate) fn next_row(
    text: &mut Text,
    delimiter: u8,
    number: u64,
    row: &mut Row,
) -> Result<Option<Split>> {
    loop {
        if text.finished() && text.rest().is_empty() {
            return Ok(None);
        }
        let patient = !text.finished() && text.rest().len() <= RECORD_BYTES;
        if let Some(split) = split_row(text.rest(), delimiter, text.finished(), patient, row) {
            text.consume(split.length);
            return Ok(Some(split));
        }
        text.fill_record("row", number, RECORD_BYTES)?;
    }
}

/// The first rows of a sample.
pub(crate) fn sample_rows(mut sample: &str, delimiter: u8, count: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    while rows.len() < count && !sample.is_empty() {
        let mut row = Row::default();
        let Some(split) = split_row(sample, delimiter, true, false, &mut row) else { break };
        sample = &sample[split.length..];
        rows.push(row);
    }
    rows
}

/// `None` if the row may go on past `text`. While `patient`, so may an open quote.
#[inline]
fn split_row(
    text: &str,
    delimiter: u8,
    at_end: bool,
    patient: bool,
    row: &mut Row,
) -> Option<Split> {
    let bytes = text.as_bytes();
    if let Some(end) = memchr2(b'\n', b'"', bytes).filter(|end| bytes[*end] == b'\n') {
        row.split(&text[..end], delimiter);
        return Some(Split { length: end + 1, stray_quote: false });
    }
    row.clear();
    let (mut start, mut stray_quote) = (0, false);
    loop {
        let opening = after_spaces(bytes, start);
        let mut end = None;
        if bytes.get(opening) == Some(&b'"') {
            let closing = closing_quote(bytes, opening + 1);
            if closing.is_none() && patient {
                return None;
            }
            let cell = &text[opening + 1..closing.unwrap_or(opening + 1)];
            end = closing
                .map(|closing| after_spaces(bytes, closing + 1))
                .filter(|end| bytes.get(*end).is_none_or(|byte| [delimiter, b'\n'].contains(byte)));
            match end {
                Some(_) if cell.contains('"') => row.push(&cell.replace("\"\"", "\"")),
                Some(_) => row.push(cell),
                // `"Yes" is the answer` is ordinary text.
                None => stray_quote |= closing.is_none() || cell.contains('\n'),
            }
        }
        let end = end.unwrap_or_else(|| {
            let end = memchr2(delimiter, b'\n', &bytes[start..])
                .map_or(bytes.len(), |length| start + length);
            row.push(&text[start..end]);
            end
        });
        match bytes.get(end) {
            None => return at_end.then_some(Split { length: end, stray_quote }),
            Some(b'\n') => return Some(Split { length: end + 1, stray_quote }),
            Some(_) => start = end + 1,
        }
    }
}

fn after_spaces(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| **byte == b' ').count()
}

fn closing_quote(bytes: &[u8], mut start: usize) -> Option<usize> {
    loop {
        let quote = start + memchr(b'"', &bytes[start..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        start = quote + 2;
    }
}
