//! What belongs to this device alone and is never merged: its settings and the seats in its room.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{ToSql, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result, Store};

/// A student's place in the running lesson.
#[derive(Clone, Debug)]
pub struct Seat {
    /// The secret that the student's phone holds.
    pub ticket: String,
    /// The code that the student's messages carry.
    pub author: String,
    /// Seconds from the start of the lesson.
    pub joined: f64,
}

impl Store {
    /// The random id that this database was given when it was made.
    pub fn device(&self) -> Result<String> {
        let missing = || Error::Damaged(self.path.clone(), "it has no device id".into());
        self.setting("device")?.ok_or_else(missing)
    }

    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let value = self.value::<Json<T>>("SELECT value FROM settings WHERE name = ?", [name])?;
        Ok(value.map(|json| json.0))
    }

    pub fn set_setting(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("REPLACE INTO settings VALUES (?, ?)", params![name, Json(value)]).map(drop)
    }

    pub fn seats(&self) -> Result<Vec<Seat>> {
        self.rows("SELECT * FROM seats", [], |row| {
            Ok(Seat { ticket: row.get(0)?, author: row.get(1)?, joined: row.get(2)? })
        })
    }

    pub fn add_seat(&self, seat: &Seat) -> Result<()> {
        let values = params![seat.ticket, seat.author, seat.joined];
        self.execute("INSERT INTO seats VALUES (?, ?, ?)", values).map(drop)
    }

    pub fn clear_seats(&self) -> Result<()> {
        self.execute("DELETE FROM seats", []).map(drop)
    }
}

/// A value that is stored as JSON text.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.to_sql(target)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}
