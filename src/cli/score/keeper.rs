//! `--db`: stores each input as a lesson.

use std::path::Path;

use anyhow::Result;
use classpulse::store::{Import, Imported, Scoring, Store};
use classpulse::{Model, Scorer};
use classpulse_formats::{Message, Source};

/// It scores for itself, which costs little beside the database and keeps the pipeline plain.
pub struct Keeper<'m> {
    store: Store,
    model: &'m Model,
    scorer: Scorer<'m>,
    import: Option<Import>,
    total: Imported,
}

impl<'m> Keeper<'m> {
    pub fn open(path: &Path, model: &'m Model) -> Result<Self> {
        let (store, scorer) = (Store::open(path)?, model.scorer());
        Ok(Self { store, model, scorer, import: None, total: Imported::default() })
    }

    pub fn push(&mut self, source: &Source, message: &Message) {
        let scoring = Scoring::new(self.model, &self.scorer.score(message.text));
        self.import.get_or_insert_with(|| Import::new(source)).push(message, scoring);
    }

    pub fn end_lesson(&mut self) -> Result<()> {
        if let Some(import) = self.import.take() {
            let Imported { added, already_stored } = self.store.import(import)?;
            self.total.added += added;
            self.total.already_stored += already_stored;
        }
        Ok(())
    }

    pub fn describe(&self) -> String {
        let Imported { added, already_stored } = self.total;
        format!("stored: {added} new, {already_stored} already stored")
    }
}
