//! Mood and signals over the course of a lesson.

use classpulse_formats::charts::{Axis, Band, Colour, Plot, Series};

use super::{SIGNALS, Spell, Tally};
use crate::store::{Message, Section};

/// A slot starts this long, and doubles whenever the lesson outgrows [`MOST_SLOTS`].
const SHORTEST_SLOT: f64 = 15.0;
const MOST_SLOTS: usize = 96;
const FEWEST_SLOTS: usize = 20;
const SIGNAL_COLOURS: [Colour; SIGNALS.len()] =
    [Colour::RED, Colour::BLUE, Colour::TEAL, Colour::ORANGE, Colour::BROWN, Colour::PURPLE];

/// Tallies in equal slots of time.
pub struct Timeline {
    slot: f64,
    slots: Vec<Tally>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { slot: SHORTEST_SLOT, slots: vec![Tally::default(); FEWEST_SLOTS] }
    }
}

impl Timeline {
    /// A timeline whose slots start at this width, for positions other than seconds.
    pub fn with_slot(slot: f64) -> Self {
        Self { slot, ..Self::default() }
    }

    /// The length of a slot.
    pub fn slot(&self) -> f64 {
        self.slot
    }

    pub fn slots(&self) -> &[Tally] {
        &self.slots
    }

    /// Makes the timeline reach `time`, and returns the slot that holds it.
    pub fn reach(&mut self, time: f64) -> usize {
        let time = if time.is_finite() { time } else { 0.0 };
        while time / self.slot >= MOST_SLOTS as f64 {
            self.slot *= 2.0;
            let join = |pair: &[Tally]| {
                let mut joined = Tally::default();
                pair.iter().for_each(|tally| joined.absorb(tally));
                joined
            };
            self.slots = self.slots.chunks(2).map(join).collect();
        }
        let index = (time / self.slot) as usize;
        self.slots.resize(self.slots.len().max(index + 1), Tally::default());
        index
    }

    pub fn add(&mut self, message: &Message) {
        self.count(message, 1);
    }

    pub(super) fn remove(&mut self, message: &Message) {
        self.count(message, -1);
    }

    fn count(&mut self, message: &Message, step: i64) {
        if let Some(time) = message.time {
            let index = self.reach(time);
            self.slots[index].count(message, step);
        }
    }

    /// The chart, with `name` turning keys such as `too_fast` into the reader's words.
    pub fn plot(
        &self,
        spells: &[Spell],
        sections: &[Section],
        name: impl Fn(&str) -> &str,
    ) -> Plot {
        let series = |key: &str, colour, count: &dyn Fn(&Tally) -> i64| {
            Series::new(
                name(key),
                colour,
                self.slots.iter().map(|tally| count(tally) as f64).collect(),
            )
        };
        let strip =
            |index: usize| series(SIGNALS[index], SIGNAL_COLOURS[index], &|t| t.signals[index]);
        let band = |spell: &Spell| Band {
            start: spell.start / self.slot,
            end: spell.end / self.slot,
            colour: (SIGNALS.iter().position(|&signal| signal == spell.peak.concern.signal()))
                .map_or(Colour::RED, |index| SIGNAL_COLOURS[index]),
        };
        Plot {
            columns: vec![
                series("negative", Colour::RED, &|tally| tally.negative),
                series("neutral", Colour::GREY, &Tally::neutral),
                series("positive", Colour::TEAL, &|tally| tally.positive),
            ],
            strips: (0..SIGNALS.len()).map(strip).collect(),
            bands: spells.iter().map(band).collect(),
            marks: sections.iter().map(|s| (s.time / self.slot, s.title.clone())).collect(),
            ..Plot::new(name("timeline"), Axis::Seconds(self.slot))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::example;

    #[test]
    fn widening_the_slots_keeps_every_message_in_its_place() {
        let mut timeline = Timeline::default();
        let first = example(100.0, "a", "", &["confused"]);
        timeline.add(&first);
        timeline.add(&example(5000.0, "a", "", &[]));
        assert_eq!(timeline.slot(), 60.0);
        assert_eq!((timeline.slots()[1].signals[0], timeline.slots()[83].messages), (1, 1));
        timeline.remove(&first);
        assert_eq!(timeline.slots()[1], Tally::default());
    }
}
