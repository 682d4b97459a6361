//! The counts of the closing summary.

use std::time::Duration;

use classpulse::{Model, Score};
use classpulse_formats::output::printable;

pub struct Tally {
    labels: Vec<u64>,
    signals: Vec<u64>,
}

impl Tally {
    pub fn new(model: &Model) -> Self {
        Self { labels: vec![0; model.labels().len()], signals: vec![0; model.signals().len()] }
    }

    #[inline]
    pub fn add(&mut self, score: &Score) {
        let verdict = score.verdict();
        self.labels[verdict.label] += 1;
        let mut bits = verdict.signals;
        while bits != 0 {
            self.signals[bits.trailing_zeros() as usize] += 1;
            bits &= bits - 1;
        }
    }

    pub fn merged(mut self, other: Self) -> Self {
        let counts = self.labels.iter_mut().chain(&mut self.signals);
        counts.zip(other.labels.iter().chain(&other.signals)).for_each(|(sum, more)| *sum += more);
        self
    }

    pub fn describe(&self, model: &Model, elapsed: Duration) -> String {
        let total: u64 = self.labels.iter().sum();
        let line = |title: &str, names: &[String], counts: &[u64]| {
            let found = names.iter().zip(counts).filter(|(_, count)| **count > 0);
            let parts = found.map(|(name, count)| {
                let percent = *count as f64 * 100.0 / total as f64;
                format!("{count} {} ({percent:.0}%)", printable(name))
            });
            let list = parts.collect::<Vec<_>>().join(", ");
            if list.is_empty() { list } else { format!("{title}: {list}\n") }
        };
        format!(
            "{}{}scored in {:.3} s by {} on the {} kernel",
            line("labels", model.labels(), &self.labels),
            line("signals", model.signals(), &self.signals),
            elapsed.as_secs_f64(),
            printable(model.id()),
            model.kernel_name(),
        )
    }
}
