//! Reads the inputs into batches.

use std::cell::RefCell;

use anyhow::Result;
use classpulse_formats::{Message, ReadOptions, Skip, Source, Summary};

use super::batch::Batch;
use super::keeper::Keeper;
use super::kept::KeptColumns;
use super::layout::Layout;
use super::pipeline::Submit;

pub struct Feeder<'a, 'm> {
    layout: &'a Layout,
    kept: Option<KeptColumns>,
    keeper: Option<&'a mut Keeper<'m>>,
    submit: Submit<'a>,
    batch: Batch,
    /// The input that is being read, and its name.
    source: Source,
    file: String,
    is_first_of_all: bool,
    is_first_of_file: bool,
}

impl<'a, 'm> Feeder<'a, 'm> {
    pub fn new(
        layout: &'a Layout,
        kept: Option<KeptColumns>,
        keeper: Option<&'a mut Keeper<'m>>,
        submit: Submit<'a>,
    ) -> Self {
        let (batch, source, file) = (Batch::default(), Source::from("--text"), "--text".into());
        Self {
            layout,
            kept,
            keeper,
            submit,
            batch,
            source,
            file,
            is_first_of_all: true,
            is_first_of_file: true,
        }
    }

    /// The messages that were given on the command line.
    pub fn texts(&mut self, texts: &[String], summary: &mut Summary) -> Result<()> {
        for (row, text) in (1..).zip(texts.iter().map(|text| text.trim())) {
            if text.is_empty() {
                summary.skip(Skip::Empty);
            } else {
                summary.messages += 1;
                self.push(&Message { row, text, ..Message::default() })?;
            }
        }
        self.end_lesson()?;
        self.flush()
    }

    /// What was read before a failure is still scored.
    pub fn source(
        &mut self,
        source: &Source,
        options: &ReadOptions,
        summary: &mut Summary,
    ) -> Result<()> {
        (self.source, self.file, self.is_first_of_file) =
            (source.clone(), source.to_string(), true);
        let (feeder, flushed) = (RefCell::new(self), RefCell::new(Ok(())));
        let read = source.read_live(
            options,
            summary,
            |message| {
                flushed.replace(Ok(()))?;
                feeder.borrow_mut().push(message)
            },
            || {
                if let Err(error) = feeder.borrow_mut().flush() {
                    *flushed.borrow_mut() = Err(error);
                }
            },
        );
        flushed.into_inner()?;
        let feeder = feeder.into_inner();
        read.and_then(|()| feeder.end_lesson()).and(feeder.flush())
    }

    /// With no messages at all, a CSV file still gets its header.
    pub fn finish(mut self) -> Result<()> {
        if self.is_first_of_all {
            self.push_header();
        }
        self.flush()
    }

    #[inline]
    fn push(&mut self, message: &Message) -> Result<()> {
        if let Some(kept) = &mut self.kept {
            kept.push(message, &self.file, &mut self.batch.kept)?;
        }
        if let Some(keeper) = &mut self.keeper {
            keeper.push(&self.source, message);
        }
        if std::mem::take(&mut self.is_first_of_all) {
            self.push_header();
        }
        if std::mem::take(&mut self.is_first_of_file) {
            self.layout.push_file_heading(&self.file, &mut self.batch.output);
        }
        self.batch.push(message);
        if self.batch.is_full() { self.flush() } else { Ok(()) }
    }

    fn end_lesson(&mut self) -> Result<()> {
        self.keeper.as_mut().map_or(Ok(()), |keeper| keeper.end_lesson())
    }

    fn push_header(&mut self) {
        let kept = self.kept.as_mut().map_or(&[][..], KeptColumns::close_header);
        self.layout.push_header(kept, &mut self.batch.output);
    }

    fn flush(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.batch.file.clone_from(&self.file);
        (self.submit)(&mut self.batch)
    }
}
