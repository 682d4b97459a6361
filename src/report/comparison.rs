//! Lessons side by side.

use classpulse_formats::charts::{Axis, Colour, Plot, Series};
use classpulse_formats::page::{Page, Table};

use super::{Language, percent};
use crate::lesson::{Tally, Totals};

/// What is compared, with the colour of its line if it has one.
type Measure = (&'static str, Option<Colour>, fn(&Tally) -> i64);
pub(super) const MEASURES: [Measure; 5] = [
    ("positive", Some(Colour::TEAL), |tally| tally.positive),
    ("negative", Some(Colour::SLATE), |tally| tally.negative),
    ("confused", Some(Colour::RED), |tally| tally.signal("confused")),
    ("question", Some(Colour::BLUE), |tally| tally.signal("question")),
    ("too_fast", None, |tally| tally.signal("too_fast")),
];

pub(super) struct Row {
    title: String,
    date: String,
    device: String,
    senders: usize,
    tally: Tally,
}

impl Row {
    pub fn new(title: &str, date: Option<&str>, device: &str, totals: &Totals) -> Self {
        let (title, date, device) = (title.into(), date.unwrap_or_default().into(), device.into());
        Self { title, date, device, senders: totals.senders(), tally: totals.tally }
    }
}

/// The count of messages, then each measure as a share of them.
pub(super) fn shares(tally: &Tally) -> impl Iterator<Item = String> {
    let shares =
        MEASURES.map(|(.., count)| format!("{:.0}%", percent(count(tally), tally.messages)));
    [tally.messages.to_string()].into_iter().chain(shares)
}

pub(super) fn write(page: &mut Page, rows: &[Row], language: Language) {
    page.heading(language.word("comparison"));
    if rows.len() < 2 {
        page.note(language.word("no_comparison"));
        return;
    }
    let line = |&(key, colour, count): &Measure| {
        let values = rows.iter().map(|row| percent(count(&row.tally), row.tally.messages));
        Some(Series::new(language.word(key), colour?, values.collect()))
    };
    let axis = Axis::Names((1..=rows.len()).map(|number| number.to_string()).collect());
    let lines = MEASURES.iter().filter_map(line).collect();
    page.add(
        Plot { lines, height: 130.0, ..Plot::new(language.word("comparison"), axis) }.render(),
    );

    let header =
        ["position", "lesson", "senders", "messages"].into_iter().chain(MEASURES.map(|m| m.0));
    let mut table =
        Table::new(header.map(|key| language.word(key))).numeric(&[0, 2, 3, 4, 5, 6, 7, 8]);
    let many_devices = rows.iter().any(|row| row.device != rows[0].device);
    for (index, row) in rows.iter().enumerate() {
        let title = if row.title.is_empty() { language.word("untitled") } else { &row.title };
        let device = if many_devices {
            format!("{} {:.6}", language.word("device"), row.device)
        } else {
            String::new()
        };
        let name: Vec<_> =
            [title, &row.date, &device].into_iter().filter(|part| !part.is_empty()).collect();
        let senders = if row.senders == 0 { "–".into() } else { row.senders.to_string() };
        table.row(
            [(index + 1).to_string(), name.join("\n"), senders]
                .into_iter()
                .chain(shares(&row.tally)),
        );
    }
    page.add(table.render()).note(language.word("comparison_note"));
}
