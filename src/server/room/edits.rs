//! The teacher's edits of messages.

use serde::Deserialize;

use super::{Outcome, Refusal, Room};
use crate::lesson::SIGNALS;
use crate::store::{Correction, Lesson, Message, Signals};

/// What is left out stays as it is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MessageEdit {
    label: Option<String>,
    signals: Option<Signals>,
    hidden: Option<bool>,
    held: Option<bool>,
}

impl Room {
    pub fn edit_message(&mut self, lesson: &str, sequence: i64, edit: MessageEdit) -> Outcome<()> {
        let lesson = self.own_lesson(lesson)?;
        check_names("label", edit.label.as_slice(), self.model.labels())?;
        check_names("signal", edit.signals.as_deref().unwrap_or_default(), &self.signals())?;
        self.change(&lesson, sequence, |message| {
            if edit.label.is_some() || edit.signals.is_some() {
                let label = edit.label.unwrap_or_else(|| message.label().into());
                let mut signals = edit.signals.unwrap_or_else(|| message.signals().into());
                signals.sort();
                signals.dedup();
                message.correction = Some(Correction { label, signals });
            }
            message.hidden = edit.hidden.unwrap_or(message.hidden);
            message.held = edit.held.unwrap_or(message.held);
        })
    }

    /// Marks as answered the question that this message asks, with all its repeats.
    pub fn answer(&mut self, lesson: &str, sequence: i64) -> Outcome<()> {
        let lesson = self.own_lesson(lesson)?;
        self.begin()?;
        let live = self.shown.as_mut().filter(|live| live.lesson.id == lesson.id);
        let askings = live.and_then(|live| live.analysis.questions.answer(sequence));
        for sequence in askings.ok_or(Refusal::NotFound("question on the teacher's page"))? {
            self.change(&lesson, sequence, |message| message.answered = true)?;
        }
        Ok(())
    }

    /// The usual signals, which taps carry whatever the model, and any others that it knows.
    pub(super) fn signals(&self) -> Vec<String> {
        let others = self.model.signals().iter().cloned();
        let others = others.filter(|name| !SIGNALS.contains(&name.as_str()));
        SIGNALS.map(String::from).into_iter().chain(others).collect()
    }

    fn change(
        &mut self,
        lesson: &Lesson,
        sequence: i64,
        edit: impl FnOnce(&mut Message),
    ) -> Outcome<()> {
        self.begin()?;
        let before = self.store.message(lesson, sequence)?.ok_or(Refusal::NotFound("message"))?;
        let mut after = before.clone();
        edit(&mut after);
        self.store.update_message(lesson, &mut after)?;
        if let Some(live) = self.shown.as_mut().filter(|live| live.lesson.id == lesson.id) {
            live.last_change = after.change;
            live.analysis
                .replace(&before, &after, |other| self.store.message(lesson, other).ok()?);
            self.news.add(Some(&before), &after);
        }
        Ok(())
    }
}

fn check_names(kind: &str, given: &[String], known: &[String]) -> Outcome<()> {
    match given.iter().find(|name| !known.contains(name)) {
        Some(name) => {
            Err(Refusal::Invalid(format!("unknown {kind} {name:?}; use {}", known.join(", "))))
        }
        None => Ok(()),
    }
}
