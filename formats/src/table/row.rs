use std::ops::Range;

use crate::text::trim;

/// The cells of one row, in buffers that are reused.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    text: String,
    cells: Vec<Range<usize>>,
}

impl Row {
    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.cells.push(self.text.len()..self.text.len() + cell.len());
        self.text.push_str(cell);
    }

    /// Replaces the cells by those of a line that has no quotes.
    #[inline]
    pub fn split(&mut self, line: &str, delimiter: u8) {
        self.clear();
        self.text.push_str(line);
        let mut start = 0;
        for end in memchr::memchr_iter(delimiter, line.as_bytes()) {
            self.cells.push(start..end);
            start = end + 1;
        }
        self.cells.push(start..line.len());
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A trimmed cell; empty if the row is shorter.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let Some(cell) = self.cells.get(index) else { return "" };
        trim(&self.text[cell.clone()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn filled(&self) -> usize {
        self.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells, without empty ones at the end.
    pub fn width(&self) -> usize {
        (0..self.len()).rfind(|index| !self.get(*index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Makes one cell of all from `first` on, for a last column whose delimiters were not quoted.
    pub fn join_from(&mut self, first: usize, delimiter: u8) {
        let cells = self.cells[first..self.width()].iter().map(|cell| &self.text[cell.clone()]);
        let joined = cells.collect::<Vec<_>>().join(&char::from(delimiter).to_string());
        self.cells.truncate(first);
        self.push(&joined);
    }
}
