//! Tells the open pages what has been committed, a few times a second at most.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::response::Response;
use serde_json::json;

use super::{Outcome, Room};
use crate::server::events::{Audience, event};
use crate::store::Message;

const FEED_EVERY: Duration = Duration::from_millis(20);
const BUSY_SUMMARY_EVERY: Duration = Duration::from_millis(250);
/// Also the pulse by which the teacher's page knows that it is not stale.
const SUMMARY_EVERY: Duration = Duration::from_secs(1);
const TIMELINE_EVERY: Duration = Duration::from_secs(1);
const ASLEEP: Duration = Duration::from_secs(3600);
/// The most messages in one event. Nobody reads faster, and all of them are stored and counted.
const FEED_LENGTH: usize = 200;
const PROJECTED_AT_ONCE: usize = 20;
const OPENING_FEED_LENGTH: u32 = 100;

#[derive(Default)]
pub struct News {
    teachers: Audience,
    projectors: Audience,
    students: Audience,
    feed: VecDeque<Message>,
    projected: Vec<serde_json::Value>,
    withdrawn: Vec<i64>,
    lesson_changed: bool,
    room_changed: bool,
    counts_changed: bool,
    feed_sent: Option<Instant>,
    summary_sent: Option<Instant>,
    timeline_sent: Option<Instant>,
    /// Kept so as to send these only when they differ.
    last_timeline: Bytes,
    last_status: Bytes,
}

impl News {
    /// Notes a new message, or an edit of `before`.
    pub fn add(&mut self, before: Option<&Message>, message: &Message) {
        if self.teachers.is_present() {
            if self.feed.len() == FEED_LENGTH {
                self.feed.pop_front();
            }
            self.feed.push_back(message.clone());
            self.counts_changed = true;
        }
        let is_projected = |message: &Message| !(message.hidden || message.held || message.tap);
        match (before.is_some_and(is_projected), is_projected(message)) {
            _ if !self.projectors.is_present() => {}
            (false, true) if self.projected.len() < PROJECTED_AT_ONCE => {
                self.projected.push(json!({ "sequence": message.sequence, "text": message.text }));
            }
            (true, false) => self.withdrawn.push(message.sequence),
            _ => {}
        }
    }

    pub fn room_changed(&mut self) {
        self.room_changed = true;
    }

    pub fn lesson_changed(&mut self) {
        self.feed.clear();
        self.projected.clear();
        (self.lesson_changed, self.room_changed) = (true, true);
    }
}

/// How long until `period` has passed since `last`.
fn remaining(last: Option<Instant>, period: Duration) -> Duration {
    last.map_or(Duration::ZERO, |last| period.saturating_sub(last.elapsed()))
}

impl Room {
    pub fn admit_teacher(&mut self) -> Outcome<Response> {
        let opening = vec![
            self.room_event(),
            self.lesson_event()?,
            self.summary_event(),
            self.timeline_event(),
        ];
        Ok(self.news.teachers.admit(opening))
    }

    pub fn admit_projector(&self) -> Response {
        self.news.projectors.admit(vec![event("status", &self.projector_view())])
    }

    pub fn admit_student(&self, ticket: &str) -> Outcome<Response> {
        self.seat(ticket)?;
        Ok(self.news.students.admit(vec![event("status", &self.student_view())]))
    }

    /// Sends what is due, and returns how long the desk may sleep. Never call it mid-transaction.
    pub fn publish(&mut self) -> Duration {
        if std::mem::take(&mut self.news.room_changed) {
            self.publish_room();
        }
        let messages_due = self.publish_messages();
        if !self.news.teachers.is_present() {
            return messages_due;
        }
        let period = if self.news.counts_changed { BUSY_SUMMARY_EVERY } else { SUMMARY_EVERY };
        if remaining(self.news.summary_sent, period).is_zero() {
            self.publish_summary();
        }
        messages_due.min(remaining(self.news.summary_sent, period))
    }

    fn publish_room(&mut self) {
        self.door_watch.send_replace(self.door.clone());
        self.news.teachers.send(self.room_event());
        if std::mem::take(&mut self.news.lesson_changed)
            && let Ok(lesson) = self.lesson_event()
        {
            self.news.teachers.send(lesson);
        }
        self.news.projectors.send(event("status", &self.projector_view()));
        let status = event("status", &self.student_view());
        if status != self.news.last_status {
            self.news.last_status = status.clone();
            self.news.students.send(status);
        }
        (self.news.summary_sent, self.news.timeline_sent) = (None, None);
    }

    fn publish_messages(&mut self) -> Duration {
        let news = &mut self.news;
        if news.feed.is_empty() && news.projected.is_empty() && news.withdrawn.is_empty() {
            return ASLEEP;
        }
        let wait = remaining(news.feed_sent, FEED_EVERY);
        if !wait.is_zero() {
            return wait;
        }
        news.feed_sent = Some(Instant::now());
        if !news.projected.is_empty() {
            news.projectors.send(event("show", &std::mem::take(&mut news.projected)));
        }
        if !news.withdrawn.is_empty() {
            news.projectors.send(event("withdraw", &std::mem::take(&mut news.withdrawn)));
        }
        let feed = Vec::from(std::mem::take(&mut news.feed));
        if !feed.is_empty() {
            self.news.teachers.send(event("messages", &self.feed_view(&feed)));
        }
        ASLEEP
    }

    fn publish_summary(&mut self) {
        let summary = self.summary_event();
        self.news.teachers.send(summary);
        (self.news.summary_sent, self.news.counts_changed) = (Some(Instant::now()), false);
        if remaining(self.news.timeline_sent, TIMELINE_EVERY).is_zero() {
            self.news.timeline_sent = self.news.summary_sent;
            let timeline = self.timeline_event();
            if timeline != self.news.last_timeline {
                self.news.last_timeline = timeline.clone();
                self.news.teachers.send(timeline);
            }
        }
    }

    /// Starts the page's feed afresh, with the latest messages and those that await approval.
    fn lesson_event(&self) -> Outcome<Bytes> {
        let mut messages = Vec::new();
        if let Some(live) = &self.shown {
            for only_held in [true, false] {
                messages.extend(self.store.messages_before(
                    &live.lesson,
                    i64::MAX,
                    OPENING_FEED_LENGTH,
                    only_held,
                )?);
            }
        }
        Ok(event("feed", &self.feed_view(&messages)))
    }

    fn room_event(&self) -> Bytes {
        event("room", &self.room_view())
    }

    fn summary_event(&mut self) -> Bytes {
        event("summary", &self.summary_view())
    }

    fn timeline_event(&self) -> Bytes {
        event("timeline", &self.timeline_view())
    }
}
