//! One lesson in memory: its clock, its analysis and the ids that it has seen.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use crate::lesson::Analysis;
use crate::store::{self, Lesson, LessonState, Message, Store};

pub struct Live {
    pub lesson: Lesson,
    pub analysis: Analysis,
    /// The last number that a message or an edit took.
    pub last_change: i64,
    /// The clock reads `base` at `since`, and runs `speed` times as fast as real time. It never
    /// asks for the date, which a board without a battery does not know.
    base: f64,
    since: Instant,
    speed: f64,
    /// From the hash of an id to its message. An index on disk would double what a commit writes.
    sequences: HashMap<u64, i64>,
    hasher: RandomState,
}

impl Live {
    pub fn new(lesson: Lesson, speed: f64) -> Self {
        Self {
            base: lesson.duration,
            lesson,
            analysis: Analysis::default(),
            last_change: 0,
            since: Instant::now(),
            speed,
            sequences: HashMap::new(),
            hasher: RandomState::new(),
        }
    }

    pub fn load(store: &Store, lesson: Lesson) -> store::Result<Self> {
        let mut live = Self::new(lesson.clone(), 1.0);
        let mut add = |message: Message| {
            live.base = live.base.max(message.time.unwrap_or(0.0));
            live.add(&message);
            store::Result::Ok(())
        };
        if lesson.state == LessonState::Imported {
            let mut messages = store.messages(&lesson)?;
            crate::lesson::sort_by_time(&mut messages);
            messages.into_iter().try_for_each(add)?;
        } else {
            store.each_message(&lesson, &mut add)?;
        }
        Ok(live)
    }

    /// Goes on with the clock of `before` if that is the same lesson, or else from the latest time
    /// on record: the length of a power cut cannot be known.
    pub fn resume_clock(&mut self, before: Option<&Self>, times: impl Iterator<Item = f64>) {
        match before.filter(|before| before.lesson.id == self.lesson.id) {
            Some(before) => {
                (self.base, self.since, self.speed) = (before.base, before.since, before.speed)
            }
            None => self.base = times.fold(self.base, f64::max),
        }
    }

    /// Keeps only what recognises a resent message.
    pub fn without_analysis(self) -> Self {
        Self { analysis: Analysis::default(), ..self }
    }

    pub fn is_running(&self) -> bool {
        self.lesson.state == LessonState::Running
    }

    /// Seconds since the start, to the millisecond.
    pub fn elapsed(&self) -> f64 {
        if !self.is_running() {
            return self.base.max(self.lesson.duration);
        }
        ((self.base + self.since.elapsed().as_secs_f64() * self.speed) * 1000.0).round() / 1000.0
    }

    pub fn add(&mut self, message: &Message) {
        self.last_change = self.last_change.max(message.change);
        self.sequences.insert(self.hasher.hash_one(&message.id), message.sequence);
        self.analysis.add(message);
    }

    /// The stored message with this id.
    pub fn find(&self, store: &Store, id: &str) -> store::Result<Option<Message>> {
        let Some(&sequence) = self.sequences.get(&self.hasher.hash_one(id)) else {
            return Ok(None);
        };
        Ok(store.message(&self.lesson, sequence)?.filter(|message| message.id == id))
    }

    /// Stores an edit of the lesson's own fields, with the time on its clock.
    pub fn save(&mut self, store: &Store, edit: impl FnOnce(&mut Lesson)) -> store::Result<()> {
        self.lesson.duration = self.elapsed();
        edit(&mut self.lesson);
        store.update_lesson(&mut self.lesson)
    }
}
