use std::fmt::{self, Display};

use crate::output::printable;

/// Warnings beyond this many are only counted, so that memory stays flat.
const WARNINGS_KEPT: usize = 20;

/// Why a row gave no message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    Empty,
    Private,
    Deleted,
    Reaction,
    /// Bilibili's animated text and scripts.
    Effect,
    /// Gifts, memberships, notices and repeated headers.
    NotAMessage,
    Damaged,
}

const REASONS: [(Skip, &str); 7] = [
    (Skip::Empty, "empty"),
    (Skip::Private, "private"),
    (Skip::Deleted, "deleted"),
    (Skip::Reaction, "reaction"),
    (Skip::Effect, "effect or code"),
    (Skip::NotAMessage, "not a message"),
    (Skip::Damaged, "damaged"),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    pub file: String,
    /// Such as `line 12`; `None` if it concerns the whole file.
    pub place: Option<String>,
    pub message: String,
}

/// What became of the rows of one or more files. It prints as the warnings, then a line of counts.
#[derive(Debug, Clone, Default)]
pub struct Summary {
    /// Rows that gave a message.
    pub messages: u64,
    /// The first few warnings.
    pub warnings: Vec<Warning>,
    /// How many more there were.
    pub more_warnings: u64,
    skipped: [u64; REASONS.len()],
}

impl Summary {
    pub fn rows_read(&self) -> u64 {
        self.messages + self.total_skipped()
    }

    pub fn skipped(&self, reason: Skip) -> u64 {
        self.skipped[reason as usize]
    }

    pub fn total_skipped(&self) -> u64 {
        self.skipped.iter().sum()
    }

    pub fn skip(&mut self, reason: Skip) {
        self.skipped[reason as usize] += 1;
    }

    pub fn warn(&mut self, file: impl Display, place: Option<String>, message: impl Display) {
        if self.warnings.len() < WARNINGS_KEPT {
            let (file, message) = (file.to_string(), message.to_string());
            self.warnings.push(Warning { file, place, message });
        } else {
            self.more_warnings += 1;
        }
    }
}

impl Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file)?;
        if let Some(place) = &self.place {
            write!(formatter, "{place}: ")?;
        }
        formatter.write_str(&printable(&self.message))
    }
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for warning in &self.warnings {
            writeln!(formatter, "warning: {warning}")?;
        }
        if self.more_warnings > 0 {
            writeln!(formatter, "warning: {} more not shown", self.more_warnings)?;
        }
        let (rows, messages) =
            (counted(self.rows_read(), "row"), counted(self.messages, "message"));
        write!(formatter, "read {rows}: {messages}, {} skipped", self.total_skipped())?;
        let reasons: Vec<String> = REASONS
            .iter()
            .filter(|(reason, _)| self.skipped(*reason) > 0)
            .map(|(reason, name)| format!("{} {name}", self.skipped(*reason)))
            .collect();
        if !reasons.is_empty() {
            write!(formatter, " ({})", reasons.join(", "))?;
        }
        Ok(())
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
