use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the user: the file, the place, the cause and the cure.
#[derive(Debug, Clone)]
pub struct Error {
    file: Option<String>,
    message: String,
    not_chat: bool,
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { file: None, message: message.to_string(), not_chat: false }
    }

    /// The file holds no messages at all, which in a folder is no failure.
    pub(crate) fn not_chat(message: impl Display) -> Self {
        Self { not_chat: true, ..Self::new(message) }
    }

    pub(crate) fn is_not_chat(&self) -> bool {
        self.not_chat
    }

    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn in_file(mut self, file: impl Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn too_long(unit: &str, row: u64, limit: usize) -> Self {
        let limit = crate::limits::describe(limit);
        Self::new(format!(
            "{unit} {row} is longer than the limit of {limit}; remove or split it, or name the file's \
             format with --input-format"
        ))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::new("no such file or folder; check the path"),
            _ => Self::new(error),
        }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(formatter, "{file}: ")?;
        }
        formatter.write_str(&crate::output::printable(&self.message))
    }
}

impl std::error::Error for Error {}
