//! Where ticks fall and what they say.

const MOST_TICKS: f64 = 8.0;

/// What the slots of a [`super::Plot`] stand for.
#[derive(Clone, Debug)]
pub enum Axis {
    /// Each slot lasts this many seconds, from 0:00.
    Seconds(f64),
    /// Each slot holds this many items, from 0.
    Count(f64),
    /// Each slot has a name, such as a lesson's number or a month.
    Names(Vec<String>),
}

impl Axis {
    /// Ticks as a position, in slots, and a text.
    pub(super) fn ticks(&self, slots: usize) -> Vec<(f64, String)> {
        let every = |per_slot: f64, step: f64, text: fn(f64) -> String| {
            let count = (slots as f64 * per_slot / step).min(MOST_TICKS) as usize;
            let values = (0..=count).map(|tick| tick as f64 * step);
            values.map(|value| (value / per_slot, text(value))).collect()
        };
        match self {
            Self::Seconds(seconds) => {
                every(*seconds, time_step(slots as f64 * seconds / MOST_TICKS), clock)
            }
            Self::Count(items) => {
                every(*items, round_up(slots as f64 * items / MOST_TICKS).max(1.0), number)
            }
            Self::Names(names) => {
                let step = names.len().div_ceil(MOST_TICKS as usize).max(1);
                let shown = names.iter().enumerate().step_by(step);
                shown.map(|(slot, name)| (slot as f64 + 0.5, name.clone())).collect()
            }
        }
    }
}

/// Seconds as `m:ss`, or `h:mm:ss` from an hour on.
pub fn clock(seconds: f64) -> String {
    let whole = seconds as u64;
    match whole / 3600 {
        0 => format!("{}:{:02}", whole / 60, whole % 60),
        hours => format!("{hours}:{:02}:{:02}", whole / 60 % 60, whole % 60),
    }
}

/// A tick's value without the noise of binary fractions.
pub(super) fn number(value: f64) -> String {
    format!("{value:.4}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that reaches `value`.
pub(super) fn round_up(value: f64) -> f64 {
    if value <= 0.0 {
        return 1.0;
    }
    let power = 10f64.powf(value.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
    steps.into_iter().find(|&step| step >= value).unwrap_or(10.0 * power)
}

fn time_step(least: f64) -> f64 {
    let steps = [10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0];
    let usual = steps.into_iter().find(|&step| step >= least);
    usual.unwrap_or_else(|| round_up(least / 3600.0) * 3600.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_ticks_fall_on_round_minutes() {
        let ticks = Axis::Seconds(60.0).ticks(75);
        assert_eq!(ticks[1], (10.0, "10:00".to_owned()));
        assert_eq!(ticks.last(), Some(&(70.0, "1:10:00".to_owned())));
    }
}
