//! Reading and writing messages.

use rusqlite::{Row, params};

use super::settings::Json;
use super::{Correction, Error, Lesson, Message, Result, Scoring, Signals, Store};

/// Reads are this short so that no reader keeps the log from being truncated.
const PAGE: usize = 1000;

impl Store {
    /// Adds the message, or takes over its edits if they are newer. Says whether anything changed.
    pub fn put_message(&self, lesson: &Lesson, message: &Message) -> Result<bool> {
        let sql = "INSERT INTO messages VALUES
                   (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20)
                   ON CONFLICT DO UPDATE
                   SET change = ?4, corrected_label = ?14, corrected_signals = ?15,
                       hidden = ?18, held = ?19, answered = ?20
                   WHERE ?4 > change";
        let Message { scoring, correction, .. } = message;
        let values = params![
            lesson.number,
            message.sequence,
            message.id,
            message.change,
            message.time,
            message.author,
            message.text,
            scoring.model,
            scoring.label,
            scoring.scores.get(),
            scoring.signals.join(" "),
            scoring.emotion,
            scoring.emotions.get(),
            correction.as_ref().map(|correction| &correction.label),
            correction.as_ref().map(|correction| correction.signals.join(" ")),
            message.tap,
            message.late,
            message.hidden,
            message.held,
            message.answered,
        ];
        Ok(self.execute(sql, values)? > 0)
    }

    /// Stores an edit of the message under the lesson's next change number.
    pub fn update_message(&self, lesson: &Lesson, message: &mut Message) -> Result<()> {
        message.change = self.position(lesson)?.change + 1;
        self.put_message(lesson, message).map(drop)
    }

    pub fn message(&self, lesson: &Lesson, sequence: i64) -> Result<Option<Message>> {
        let sql = "SELECT * FROM messages WHERE lesson = ? AND sequence = ?";
        Ok(self.rows(sql, [lesson.number, sequence], read)?.pop())
    }

    /// The next page of messages after `sequence`, in order. An empty page is the end.
    pub fn messages_after(&self, lesson: &Lesson, sequence: i64) -> Result<Vec<Message>> {
        // A page spans a range of numbers, since copies of one card can give a number twice.
        let sql = "SELECT * FROM messages WHERE lesson = ?1 AND sequence > ?2 AND sequence < ?3 +
                   (SELECT min(sequence) FROM messages WHERE lesson = ?1 AND sequence > ?2)
                   ORDER BY sequence";
        self.rows(sql, [lesson.number, sequence, PAGE as i64], read)
    }

    /// Visits the lesson's messages in order, in constant memory.
    pub fn each_message<E: From<Error>>(
        &self,
        lesson: &Lesson,
        mut visit: impl FnMut(Message) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut after = 0;
        loop {
            let page = self.messages_after(lesson, after)?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.sequence;
            page.into_iter().try_for_each(&mut visit)?;
        }
    }

    pub fn messages(&self, lesson: &Lesson) -> Result<Vec<Message>> {
        self.rows(
            "SELECT * FROM messages WHERE lesson = ? ORDER BY sequence",
            [lesson.number],
            read,
        )
    }

    /// The messages that the teacher has corrected, in order.
    pub fn corrected_messages(&self, lesson: &Lesson) -> Result<Vec<Message>> {
        let sql = "SELECT * FROM messages INDEXED BY edits
                   WHERE lesson = ? AND change > sequence AND corrected_label IS NOT NULL
                   ORDER BY sequence";
        self.rows(sql, [lesson.number], read)
    }

    /// The last `count` messages before `sequence`, or of those that await approval, oldest first.
    pub fn messages_before(
        &self,
        lesson: &Lesson,
        sequence: i64,
        count: u32,
        only_held: bool,
    ) -> Result<Vec<Message>> {
        let sql = "SELECT * FROM messages WHERE lesson = ? AND sequence < ?
                   AND (NOT ? OR held AND NOT hidden) ORDER BY sequence DESC LIMIT ?";
        let mut messages =
            self.rows(sql, params![lesson.number, sequence, only_held, count], read)?;
        messages.reverse();
        Ok(messages)
    }

    pub fn message_count(&self, lesson: &Lesson) -> Result<i64> {
        let sql = "SELECT count(*) FROM messages WHERE lesson = ?";
        Ok(self.value(sql, [lesson.number])?.unwrap_or(0))
    }
}

pub(super) fn read(row: &Row) -> rusqlite::Result<Message> {
    let signals = |column| -> rusqlite::Result<Signals> {
        let names = row.get_ref(column)?.as_str_or_null()?.unwrap_or_default();
        Ok(names.split_whitespace().map(String::from).collect())
    };
    let corrected_signals = signals(14)?;
    let corrected_label: Option<String> = row.get(13)?;
    Ok(Message {
        sequence: row.get(1)?,
        id: row.get(2)?,
        change: row.get(3)?,
        time: row.get(4)?,
        author: row.get(5)?,
        text: row.get(6)?,
        scoring: Scoring {
            model: row.get(7)?,
            label: row.get(8)?,
            scores: row.get::<_, Json<_>>(9)?.0,
            signals: signals(10)?,
            emotion: row.get(11)?,
            emotions: row.get::<_, Json<_>>(12)?.0,
        },
        correction: corrected_label.map(|label| Correction { label, signals: corrected_signals }),
        tap: row.get(15)?,
        late: row.get(16)?,
        hidden: row.get(17)?,
        held: row.get(18)?,
        answered: row.get(19)?,
    })
}
