//! Turns dates and times of day into seconds from the start of a file.

use crate::moment::Moment;

/// `h:mm:ss` values that all lie above this are times of day; others are positions in a recording.
pub(crate) const EARLIEST_LESSON: f64 = 5.0 * 3600.0;

#[derive(Default)]
pub(crate) struct Timeline {
    /// Whether an earlier moment still moves the start. In a stream, the first one fixes it.
    surveying: bool,
    earliest_clock: Option<f64>,
    /// For dates read day first, and month first.
    earliest_date: [Option<f64>; 2],
    ruled_out: [bool; 2],
}

impl Timeline {
    pub fn surveying() -> Self {
        Self { surveying: true, ..Self::default() }
    }

    pub fn needs_survey(first: Moment) -> bool {
        !matches!(first, Moment::Clock(seconds) if seconds < EARLIEST_LESSON)
    }

    pub fn include(&mut self, moment: Moment) {
        let lower = |earliest: &mut Option<f64>, seconds: f64| {
            if earliest.is_none_or(|earliest| self.surveying && seconds < earliest) {
                *earliest = Some(seconds);
            }
        };
        match moment {
            Moment::Offset(_) => {}
            Moment::Clock(seconds) => lower(&mut self.earliest_clock, seconds),
            Moment::Date(readings) => {
                for (order, reading) in readings.into_iter().enumerate() {
                    match reading {
                        Some(seconds) => lower(&mut self.earliest_date[order], seconds),
                        None => self.ruled_out[order] = true,
                    }
                }
            }
        }
    }

    pub fn seconds_from_start(&self, moment: Moment) -> Option<f64> {
        let seconds = match moment {
            Moment::Offset(seconds) => seconds,
            Moment::Clock(seconds) => {
                seconds
                    - self.earliest_clock.filter(|start| *start >= EARLIEST_LESSON).unwrap_or(0.0)
            }
            Moment::Date(readings) => self
                .agreed([0, 1].map(|order| Some(readings[order]? - self.earliest_date[order]?)))?,
        };
        Some((seconds * 1000.0).round() / 1000.0)
    }

    pub fn unix_seconds(&self, moment: Moment) -> Option<f64> {
        if let Moment::Date(readings) = moment { self.agreed(readings) } else { None }
    }

    /// The value that every order of day and month still possible gives.
    fn agreed(&self, [day_first, month_first]: [Option<f64>; 2]) -> Option<f64> {
        match self.ruled_out {
            [false, true] => day_first,
            [true, false] => month_first,
            _ => day_first.filter(|_| day_first == month_first),
        }
    }
}
