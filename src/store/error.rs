//! Faults of the database, each with its file and its cure.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} does not exist; `classpulse serve` and `classpulse score --db` make databases")]
    Missing(PathBuf),
    #[error("{0} is not a classpulse database, or is damaged. It is unchanged; name another file")]
    Foreign(PathBuf),
    #[error("{0} has schema {1}, from a newer classpulse; upgrade to open it")]
    Newer(PathBuf, i64),
    #[error(
        "{0} is damaged ({1}). It is unchanged; move it away, with any -wal file beside it, \
         and restore a backup or start a new database"
    )]
    Damaged(PathBuf, String),
    #[error("cannot write {0}: the disk is full. What was stored is safe; free some space")]
    Full(PathBuf),
    #[error("cannot use {0} ({1}); check that the disk has space and is working")]
    Disk(PathBuf, String),
    #[error("{0} is being held by another program; try again when that has finished")]
    Busy(PathBuf),
    #[error("cannot use {0}: {1}")]
    Other(PathBuf, String),
}

impl Error {
    pub(super) fn from_sqlite(path: &Path, cause: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, InvalidColumnType, Utf8Error};
        let (path, text) = (path.to_owned(), cause.to_string());
        match (cause.sqlite_error_code(), cause) {
            (Some(ErrorCode::NotADatabase), _) => Self::Foreign(path),
            (Some(ErrorCode::DatabaseCorrupt), _)
            | (_, FromSqlConversionFailure(..) | InvalidColumnType(..) | Utf8Error(..)) => {
                Self::Damaged(path, text)
            }
            (Some(ErrorCode::DiskFull), _) => Self::Full(path),
            (Some(ErrorCode::SystemIoFailure), _) => Self::Disk(path, text),
            (Some(ErrorCode::DatabaseBusy), _) => Self::Busy(path),
            _ => Self::Other(path, text),
        }
    }
}
