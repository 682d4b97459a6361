//! Each lesson's change sequence: how one database tells another what it lacks.
//!
//! The sequence belongs to the lesson, not to the device, so that fifty cards written from one
//! image, or a card restored from a backup, still merge completely.

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::messages::read;
use super::{Lesson, LessonState, Message, Result, Store};

/// A point in a lesson's changes. The default lies before them all.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub change: i64,
    /// The id of the message that changed.
    pub id: String,
}

impl Position {
    fn of(message: &Message) -> Self {
        Self { change: message.change, id: message.id.clone() }
    }
}

/// A lesson, and the messages that changed next after some point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub lesson: Lesson,
    pub after: Position,
    pub messages: Vec<Message>,
}

impl Batch {
    /// Where the next batch starts.
    pub fn end(&self) -> Position {
        self.messages.last().map_or_else(|| self.after.clone(), Position::of)
    }
}

/// What applying batches changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Applied {
    pub new_lessons: usize,
    pub deleted_lessons: usize,
    /// Added or edited.
    pub messages: usize,
}

impl Store {
    /// The lesson's latest change in this database.
    pub fn position(&self, lesson: &Lesson) -> Result<Position> {
        let sql = "SELECT * FROM (SELECT change, id FROM messages WHERE lesson = ?1
                                  ORDER BY sequence DESC, id DESC LIMIT 1)
                   UNION ALL
                   SELECT * FROM (SELECT change, id FROM messages INDEXED BY edits
                                  WHERE lesson = ?1 AND change > sequence
                                  ORDER BY change DESC, id DESC LIMIT 1)";
        let position = |row: &rusqlite::Row| Ok(Position { change: row.get(0)?, id: row.get(1)? });
        Ok(self.rows(sql, [lesson.number], position)?.into_iter().max().unwrap_or_default())
    }

    /// How far this database has got with another's lesson, or `None` if it has deleted it.
    pub fn position_in(&self, id: &str) -> Result<Option<Position>> {
        match self.lesson_or_tombstone(id)? {
            None => Ok(Some(Position::default())),
            Some(lesson) if lesson.state == LessonState::Deleted => Ok(None),
            Some(lesson) => self.position(&lesson).map(Some),
        }
    }

    /// Where to go on from, for a receiver that is at `theirs`. If that change is no longer here
    /// the two histories may have forked, so the lesson is sent again, which adds only what is new.
    pub fn resume_point(&self, lesson: &Lesson, theirs: Position) -> Result<Position> {
        let sql = "SELECT 1 FROM messages WHERE lesson = ?1 AND sequence = ?2 AND id = ?3
                   UNION ALL
                   SELECT 1 FROM messages INDEXED BY edits
                   WHERE lesson = ?1 AND change > sequence AND change = ?2 AND id = ?3";
        let known = self.value::<i64>(sql, params![lesson.number, theirs.change, theirs.id])?;
        Ok(if known.is_some() { theirs } else { Position::default() })
    }

    /// At most `limit` messages that were added or edited after `after`, in the order of change.
    pub fn changes(&self, lesson: &Lesson, after: Position, limit: u32) -> Result<Batch> {
        let added = "SELECT * FROM messages
                     WHERE lesson = ? AND (sequence, id) > (?, ?) AND change = sequence
                     ORDER BY sequence, id LIMIT ?";
        let edited = "SELECT * FROM messages INDEXED BY edits
                      WHERE lesson = ? AND (change, id) > (?, ?) AND change > sequence
                      ORDER BY change, id LIMIT ?";
        let select =
            |sql| self.rows(sql, params![lesson.number, after.change, after.id, limit], read);
        let (mut messages, edits) = self.snapshot(|| Ok((select(added)?, select(edited)?)))?;
        messages.extend(edits);
        messages.sort_by(|a, b| (a.change, &a.id).cmp(&(b.change, &b.id)));
        messages.truncate(limit as usize);
        Ok(Batch { lesson: lesson.clone(), after, messages })
    }

    /// Takes in what is new in `batch`, within the caller's transaction, and adds it to `applied`.
    /// Returns false, and stores no message, if changes before the batch are missing here.
    pub fn apply(&self, batch: &Batch, applied: &mut Applied) -> Result<bool> {
        let theirs = &batch.lesson;
        let lesson = match (self.lesson_or_tombstone(&theirs.id)?, theirs.state) {
            (Some(ours), _) if ours.state == LessonState::Deleted => return Ok(true),
            (None, LessonState::Deleted) => return self.put_lesson(theirs).map(|_| true),
            (Some(_), LessonState::Deleted) => {
                applied.deleted_lessons += 1;
                return self.delete_lesson(theirs).map(|()| true);
            }
            (Some(ours), _) if ours.revision >= theirs.revision => ours,
            (ours, _) => {
                applied.new_lessons += usize::from(ours.is_none());
                Lesson { number: self.put_lesson(theirs)?, ..theirs.clone() }
            }
        };
        if self.position(&lesson)? < batch.after {
            return Ok(false);
        }
        for message in &batch.messages {
            applied.messages += usize::from(self.put_message(&lesson, message)?);
        }
        Ok(true)
    }
}

impl std::fmt::Display for Applied {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { new_lessons, deleted_lessons, messages } = self;
        write!(
            formatter,
            "lessons added: {new_lessons}, deleted: {deleted_lessons}; messages added or edited: {messages}"
        )
    }
}
