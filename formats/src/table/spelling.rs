//! How one column spells its times, as its earlier cells show.

use crate::moment::Moment;

#[derive(Default)]
pub(super) struct Spelling {
    /// Whether it holds a spreadsheet's counts of days. The first cell decides.
    counts_days: Option<bool>,
    decimal_mark: Option<char>,
}

impl Spelling {
    #[inline]
    pub fn parse(&mut self, cell: &str, is_sent: bool, per_second: f64) -> Option<Moment> {
        // A position ten hours into a recording looks like a day count, but for its few decimals.
        let counts_days = *self.counts_days.get_or_insert_with(|| {
            Moment::from_day_count(cell).is_some() && (is_sent || cell.len() > "45355.33333".len())
        });
        if counts_days && let Some(date) = Moment::from_day_count(cell) {
            return Some(date);
        }
        let per_second = if is_sent { 1.0 } else { per_second };
        match (unclear_mark(cell), self.decimal_mark) {
            (Some(mark), Some(decimal)) if (mark, decimal) != ('.', '.') => {
                let plain = cell.replace(mark, if mark == decimal { "." } else { "" });
                return Moment::parse(&plain, per_second);
            }
            (None, None) if !cell.contains(':') => {
                self.decimal_mark = cell.chars().rfind(|letter| matches!(letter, '.' | ','));
            }
            _ => {}
        }
        Moment::parse(cell, per_second)
    }
}

/// The mark in `1,300` or `1.300`, which may part thousands or decimals.
#[inline]
fn unclear_mark(cell: &str) -> Option<char> {
    match cell.as_bytes() {
        [whole @ .., mark @ (b'.' | b','), _, _, _]
            if (1..=3).contains(&whole.len()) && whole.iter().all(u8::is_ascii_digit) =>
        {
            Some(char::from(*mark))
        }
        _ => None,
    }
}
