//! Plays a recorded chat into a lesson.

use std::time::Duration;

use anyhow::{Context, Result};
use classpulse_formats::OwnedMessage;
use tokio::time::Instant;

use super::desk::Desk;
use super::refusal::Refusal;
use super::room::Post;

/// The pace of a file that has no times.
const UNTIMED_GAP: f64 = 2.0;
const LONGEST_WAIT: f64 = 365.0 * 24.0 * 3600.0;

pub struct Replay {
    pub title: String,
    pub messages: Vec<OwnedMessage>,
    /// Seconds of the recording for each real second.
    pub speed: f64,
}

impl Replay {
    /// Starts the lesson, and plays it in the background. It stays open, for the teacher to end.
    pub(super) async fn start(self, desk: &Desk) -> Result<()> {
        let Self { title, messages, speed } = self;
        let start = desk.run(move |room| room.start_lesson(&title, None, speed)).await;
        let lesson = start.context("cannot replay into this database")?.id;
        let (desk, started) = (desk.clone(), Instant::now());
        tokio::spawn(async move {
            for post in schedule(messages) {
                let wait = (post.time.unwrap_or(0.0) / speed).clamp(0.0, LONGEST_WAIT);
                tokio::time::sleep_until(started + Duration::from_secs_f64(wait)).await;
                let lesson = lesson.clone();
                let sent = desk.run(move |room| match room.running() {
                    Ok(live) if live.lesson.id == lesson => room.relay(post),
                    _ => Err(Refusal::NoLesson),
                });
                match sent.await {
                    Err(Refusal::NoLesson) => return,
                    Err(refusal) => eprintln!("warning: a message was not replayed: {refusal}"),
                    Ok(_) => {}
                }
            }
            eprintln!("The recording has ended.");
        });
        Ok(())
    }
}

/// A message with no time follows the one before it in the file.
fn schedule(messages: Vec<OwnedMessage>) -> Vec<Post> {
    let gap = if messages.iter().any(|message| message.time.is_some()) { 0.0 } else { UNTIMED_GAP };
    let mut time = 0.0;
    let post = |(index, message): (usize, OwnedMessage)| {
        time = message.time.unwrap_or(time + gap);
        let id = format!("replay-{}", index + 1);
        Post { id, author: message.author, text: message.text, time: Some(time), ..Post::default() }
    };
    let mut posts: Vec<Post> = messages.into_iter().enumerate().map(post).collect();
    posts.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)));
    posts
}
