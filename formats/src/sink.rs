//! Where every reader hands in its rows, so that all count, warn and keep time alike.

use std::fmt::Display;

use crate::bytes::Health;
use crate::moment::Moment;
use crate::text::trim;
use crate::timeline::Timeline;
use crate::{Message, ReadOptions, Result, Skip, Source, Summary};

pub(crate) const CUT_OFF: &str =
    "the file ends mid-record; it was cut off, so export or copy it again";

pub(crate) struct Sink<'a> {
    pub source: &'a Source,
    pub options: &'a ReadOptions,
    pub health: &'a Health,
    /// What `row` counts in this format.
    pub unit: &'static str,
    summary: &'a mut Summary,
    deliver: &'a mut dyn FnMut(&Message) -> Result<()>,
    timeline: Option<Timeline>,
}

impl<'a> Sink<'a> {
    pub fn new(
        source: &'a Source,
        options: &'a ReadOptions,
        health: &'a Health,
        summary: &'a mut Summary,
        deliver: &'a mut dyn FnMut(&Message) -> Result<()>,
    ) -> Self {
        Self { source, options, health, unit: "line", summary, deliver, timeline: None }
    }

    #[inline]
    pub fn emit(&mut self, message: &mut Message) -> Result<()> {
        message.text = trim(message.text);
        if message.text.is_empty() {
            self.skip(Skip::Empty);
            return Ok(());
        }
        if self.health.undecodable.get() && message.text.contains('\u{fffd}') {
            self.warn(
                message.row,
                "some bytes could not be decoded; name the encoding with --encoding",
            );
        }
        self.summary.messages += 1;
        (self.deliver)(message)
    }

    pub fn skip(&mut self, reason: Skip) {
        self.summary.skip(reason);
    }

    /// Counts a private or deleted message as skipped, unless the user asked for those.
    pub fn withholds(&mut self, reason: Skip) -> bool {
        if !self.options.include_private {
            self.skip(reason);
        }
        !self.options.include_private
    }

    pub fn damaged(&mut self, row: u64, cause: impl Display) {
        self.skip(Skip::Damaged);
        self.warn(row, cause);
    }

    pub fn warn(&mut self, row: u64, message: impl Display) {
        self.summary.warn(self.source, Some(format!("{} {row}", self.unit)), message);
    }

    pub fn warn_of_file(&mut self, message: impl Display) {
        self.summary.warn(self.source, None, message);
    }

    /// Seconds from the start of the file; `None` if day and month cannot be told apart.
    pub fn seconds_from_start(&mut self, moment: Moment) -> Option<f64> {
        match moment {
            Moment::Offset(seconds) => Some(seconds),
            _ => self.timeline_for(moment).seconds_from_start(moment),
        }
    }

    pub fn unix_seconds(&mut self, moment: Moment) -> Option<f64> {
        match moment {
            Moment::Date([day_first, month_first]) if day_first == month_first => day_first,
            Moment::Date(_) => self.timeline_for(moment).unix_seconds(moment),
            _ => None,
        }
    }

    fn timeline_for(&mut self, moment: Moment) -> &Timeline {
        let (source, options) = (self.source, self.options);
        let timeline = self.timeline.get_or_insert_with(|| {
            let surveyed = source.is_file() && Timeline::needs_survey(moment);
            if surveyed { survey(source, options) } else { Timeline::default() }
        });
        timeline.include(moment);
        timeline
    }
}

/// Rows need not be in order of time, so a first pass over the file finds where it starts.
fn survey(source: &Source, options: &ReadOptions) -> Timeline {
    let options = ReadOptions { include_private: true, keep_columns: false, ..options.clone() };
    let (health, mut summary) = (Health::default(), Summary::default());
    let mut discard = |_: &Message| Ok(());
    let mut sink = Sink::new(source, &options, &health, &mut summary, &mut discard);
    sink.timeline = Some(Timeline::surveying());
    // The real pass meets any failure again, and reports it in its place.
    let _ = crate::read::read_into(&mut sink, &|| ());
    sink.timeline.unwrap_or_default()
}
