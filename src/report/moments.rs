//! The stretches of a lesson that deserve a second look, and the messages behind them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::lesson::{Alert, Spell, has_signal, sender, words};
use crate::store::Message;

const FEWEST_SENDERS: usize = 3;
pub(super) const MOST_ALERTS: usize = 12;
/// Labels and signals whose strongest stretch is shown even if it raised no alert.
const PEAKS: [&str; 5] = ["confused", "question", "understood", "positive", "negative"];

pub(super) struct Moment {
    /// The label or signal that it is about.
    pub kind: &'static str,
    pub start: f64,
    pub end: f64,
    pub senders: usize,
    pub alert: Option<Alert>,
}

/// The strongest alerts, then each peak that no alert covers, both in the order of time.
/// `messages` are in that order too.
pub(super) fn find(messages: &[Message], spells: &[Spell], window: f64) -> Vec<Moment> {
    let alert = |&Spell { start, end, peak, .. }: &Spell| Moment {
        kind: peak.concern.signal(),
        start,
        end,
        senders: peak.senders,
        alert: Some(peak),
    };
    let mut moments: Vec<Moment> = spells.iter().map(alert).collect();
    moments.sort_by_key(|moment| Reverse(moment.senders));
    moments.truncate(MOST_ALERTS);
    for peak in PEAKS.into_iter().filter_map(|kind| peak(messages, kind, window)) {
        let covers = |other: &Moment| {
            let alike = other.kind == peak.kind || peak.kind == "negative" && other.alert.is_some();
            alike && other.start <= peak.end && peak.start <= other.end
        };
        if !moments.iter().any(covers) {
            moments.push(peak);
        }
    }
    moments.sort_by(|a, b| {
        a.alert.is_none().cmp(&b.alert.is_none()).then(a.start.total_cmp(&b.start))
    });
    moments
}

fn of_kind<'a>(messages: &'a [Message], kind: &str) -> impl Iterator<Item = (f64, &'a Message)> {
    let matching = messages.iter().filter(move |m| m.label() == kind || has_signal(m, kind));
    matching.filter_map(|message| Some((message.time?, message)))
}

/// The window in which the most distinct senders showed `kind`.
fn peak(messages: &[Message], kind: &'static str, window: f64) -> Option<Moment> {
    let matching: Vec<_> = of_kind(messages, kind).map(|(time, m)| (time, sender(m))).collect();
    let (mut first, mut latest) = (0, HashMap::new());
    let mut best: Option<Moment> = None;
    for (index, &(end, voice)) in matching.iter().enumerate() {
        latest.insert(voice, index);
        while end - matching[first].0 > window {
            if latest.get(&matching[first].1) == Some(&first) {
                latest.remove(&matching[first].1);
            }
            first += 1;
        }
        if latest.len() > best.as_ref().map_or(FEWEST_SENDERS - 1, |best| best.senders) {
            best = Some(Moment {
                kind,
                start: matching[first].0,
                end,
                senders: latest.len(),
                alert: None,
            });
        }
    }
    best
}

impl Moment {
    /// Each wording behind it, as its first message and its count of senders, commonest first.
    pub fn wordings<'a>(&self, messages: &'a [Message]) -> Vec<(&'a Message, usize)> {
        let mut wordings: HashMap<_, (&Message, HashSet<u64>)> = HashMap::new();
        for (_, message) in
            of_kind(messages, self.kind).filter(|(t, _)| (self.start..=self.end).contains(t))
        {
            let key = Some(words(&message.text).join(" ")).filter(|key| !key.is_empty());
            let entry = wordings.entry(key.unwrap_or_else(|| message.text.clone()));
            entry.or_insert((message, HashSet::new())).1.insert(sender(message));
        }
        let mut wordings: Vec<_> =
            wordings.into_values().map(|(first, voices)| (first, voices.len())).collect();
        wordings.sort_by_key(|&(first, senders)| {
            (Reverse(senders), first.time.map(|time| (time * 1e3) as i64), first.sequence)
        });
        wordings
    }
}
