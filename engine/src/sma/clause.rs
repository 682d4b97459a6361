//! The rules of grammar: which modifiers and marks belong to which emotion word.

use core::ops::Range;

use super::scanner::{Found, is_han, is_letter};
use super::table::{Role, Word};
use super::{Emotion, Term, Thousandths};

/// The most that stacked degree adverbs can multiply by.
const MAX_DEGREE: Thousandths = Thousandths(4000);
/// δ for one emoticon.
const EMOTICON_PUSH: Thousandths = Thousandths(50);
/// How many times one entry, or one clause's marks or emoticons, count.
const MAX_REPEATS: u8 = 3;
/// What may stand between a modifier and its word: a spelt word costs 1 and a Han character 2.
const NEGATOR_REACH: usize = 3;
const DEGREE_REACH: usize = 2;
/// Marks and emoticons after a clause's end still belong to it across this much: a space or two.
const TRAILING_BYTES: usize = 2;
/// Words held back for the marks that end their clause. In a longer one the earliest go without.
const HELD_WORDS: usize = 8;
/// Distinct entries whose repeats are counted.
const REMEMBERED_WORDS: usize = 8;

/// The degree adverbs and negators that stand before a word.
#[derive(Clone, Copy)]
struct Modifiers {
    degree: Thousandths,
    negated: bool,
}

impl Modifiers {
    const NONE: Self = Self { degree: Thousandths::ONE, negated: false };

    fn scale(&mut self, weight: u8) {
        self.degree = self.degree.times(Thousandths::from_hundredths(weight)).min(MAX_DEGREE);
    }
}

struct Held {
    span: Range<usize>,
    word: Word,
    modifiers: Modifiers,
}

/// What a clause's exclamation marks, or its emoticons, add to each of its words.
#[derive(Clone, Copy, Default)]
struct Push {
    sum: Thousandths,
    count: u8,
}

impl Push {
    fn add(&mut self, amount: Thousandths) {
        if amount.0 > 0 && self.count < MAX_REPEATS {
            *self = Self { sum: self.sum.plus(amount), count: self.count + 1 };
        }
    }
}

/// The clause being read. It reports its terms when the next one begins.
pub(super) struct Clause<'a, Report> {
    text: &'a str,
    report: Report,
    held: heapless::Vec<Held, HELD_WORDS>,
    waiting: Modifiers,
    /// Where the last word that was read ends.
    position: usize,
    adversative: Thousandths,
    punctuation: Push,
    emoticon: Push,
    /// The mark that ended the clause. More marks and emoticons may still join it.
    ended_by: Option<Role>,
    /// Recent entries, and how often each occurred.
    repeats: heapless::Vec<((u32, bool), u8), REMEMBERED_WORDS>,
}

impl<'a, Report: FnMut(&Term)> Clause<'a, Report> {
    pub fn new(text: &'a str, report: Report) -> Self {
        Self {
            text,
            report,
            held: heapless::Vec::new(),
            waiting: Modifiers::NONE,
            position: 0,
            adversative: Thousandths::ONE,
            punctuation: Push::default(),
            emoticon: Push::default(),
            ended_by: None,
            repeats: heapless::Vec::new(),
        }
    }

    pub fn read(&mut self, found: Found) {
        let Word { role, weight, .. } = found.word;
        if role == Role::Ordinary {
            return;
        }
        let (text, gap) = (self.text, self.position..found.span.start);
        let is_trailing = matches!(role, Role::Pause | Role::Stop | Role::Emoticon);
        if self.ended_by.is_some() && !(is_trailing && gap.len() <= TRAILING_BYTES) {
            self.finish();
        }
        let end = found.span.end;
        let waiting = core::mem::replace(&mut self.waiting, Modifiers::NONE);
        match role {
            Role::Feeling => {
                let modifiers =
                    self.take_adverb(&found).unwrap_or_else(|| carry(waiting, text, gap));
                self.hold(found, modifiers);
            }
            Role::Interjection => self.hold(found, Modifiers::NONE),
            Role::Emoticon => {
                self.emoticon.add(EMOTICON_PUSH);
                self.hold(found, Modifiers::NONE);
            }
            Role::Degree | Role::Negator => {
                self.waiting =
                    self.take_adverb(&found).unwrap_or_else(|| carry(waiting, text, gap));
                self.waiting.scale(weight);
                self.waiting.negated ^= role == Role::Negator;
            }
            Role::DegreeAfter => {
                if let Some(held) = self.feeling_before(found.span.start) {
                    held.modifiers.scale(weight);
                }
            }
            Role::Adversative => {
                self.finish();
                self.adversative = Thousandths::from_hundredths(weight);
            }
            Role::Pause => self.ended_by = self.ended_by.or(Some(role)),
            Role::Stop => {
                self.ended_by = Some(role);
                self.punctuation.add(Thousandths::from_hundredths(weight));
            }
            Role::Ordinary | Role::Neighbour => {}
        }
        self.position = end;
    }

    /// Reports the clause's terms, and begins another.
    pub fn finish(&mut self) {
        for index in 0..self.held.len() {
            self.report_word(index);
        }
        self.held.clear();
        (self.punctuation, self.emoticon) = Default::default();
        if self.ended_by.take() == Some(Role::Stop) {
            self.adversative = Thousandths::ONE;
        }
    }

    /// The feeling that stands right before `position`.
    fn feeling_before(&mut self, position: usize) -> Option<&mut Held> {
        let held = self.held.last_mut().filter(|held| held.word.role == Role::Feeling)?;
        (distance(self.text, held.span.end..position) == 0).then_some(held)
    }

    /// Reads the last feeling again as a degree adverb of `next`, if it can be one: 好 in 好难过.
    fn take_adverb(&mut self, next: &Found) -> Option<Modifiers> {
        self.feeling_before(next.span.start).filter(|held| held.word.weight > 0)?;
        let Held { word, mut modifiers, .. } = self.held.pop()?;
        modifiers.scale(word.weight);
        Some(modifiers)
    }

    fn hold(&mut self, Found { span, node, word }: Found, modifiers: Modifiers) {
        // A word that may yet turn out to be an adverb has to be held each time.
        if word.weight == 0 && self.count_repeat((node, modifiers.negated)) > MAX_REPEATS {
            return;
        }
        if self.held.is_full() {
            self.report_word(0);
            self.held.remove(0);
        }
        let _ = self.held.push(Held { span, word, modifiers });
    }

    fn count_repeat(&mut self, entry: (u32, bool)) -> u8 {
        if let Some((_, count)) = self.repeats.iter_mut().find(|(seen, _)| *seen == entry) {
            *count = count.saturating_add(1);
            return *count;
        }
        if self.repeats.is_full() {
            self.repeats.remove(0);
        }
        let _ = self.repeats.push((entry, 1));
        1
    }

    fn report_word(&mut self, index: usize) {
        let Held { span, word, modifiers } = &self.held[index];
        let is_emoticon = word.role == Role::Emoticon;
        for (emotion, intensity) in Emotion::ALL.into_iter().zip(word.intensities) {
            if intensity > 0 {
                (self.report)(&Term {
                    span: span.clone(),
                    emotion,
                    intensity: Thousandths::from_hundredths(intensity),
                    degree: modifiers.degree,
                    negated: modifiers.negated,
                    adversative: self.adversative,
                    punctuation: self.punctuation.sum,
                    emoticon: if is_emoticon { Thousandths(0) } else { self.emoticon.sum },
                });
            }
        }
    }
}

/// The modifiers that reach across `gap`.
fn carry(waiting: Modifiers, text: &str, gap: Range<usize>) -> Modifiers {
    if !waiting.negated && waiting.degree == Thousandths::ONE {
        return waiting;
    }
    let reach = if waiting.negated { NEGATOR_REACH } else { DEGREE_REACH };
    if distance(text, gap) <= reach { waiting } else { Modifiers::NONE }
}

/// The cost of the words in `gap`, which is read only as far as any modifier could reach.
fn distance(text: &str, gap: Range<usize>) -> usize {
    const FAR_BYTES: usize = 48;
    if gap.len() > FAR_BYTES {
        return usize::MAX;
    }
    let before = text.get(..gap.start).unwrap_or_default();
    let mut previous = before.chars().next_back().unwrap_or(' ');
    let gap = text.get(gap).unwrap_or_default();
    let costs = gap.chars().map(|character| match core::mem::replace(&mut previous, character) {
        _ if is_han(character) => 2,
        // Chinese chat uses a space for a comma.
        previous if is_han(previous) && character.is_whitespace() => NEGATOR_REACH + 1,
        previous => usize::from(is_letter(character) && !is_letter(previous)),
    });
    costs.sum()
}
