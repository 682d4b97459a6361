use std::io::Write;
use std::path::{Path, PathBuf};

use classpulse_formats::{OwnedMessage, ReadOptions, Result, Summary, read_all};

#[derive(Debug)]
pub struct Read {
    pub messages: Vec<OwnedMessage>,
    pub summary: Summary,
}

impl Read {
    pub fn texts(&self) -> Vec<&str> {
        self.each(|message| message.text.as_str())
    }

    pub fn times(&self) -> Vec<f64> {
        self.each(|message| message.time.expect("a time"))
    }

    pub fn authors(&self) -> Vec<Option<&str>> {
        self.each(|message| message.author.as_deref())
    }

    pub fn each<'a, T>(&'a self, field: impl Fn(&'a OwnedMessage) -> T) -> Vec<T> {
        self.messages.iter().map(field).collect()
    }

    #[track_caller]
    pub fn assert_warns(&self, words: &str) {
        assert!(self.summary.to_string().contains(words), "no '{words}' in: {}", self.summary);
    }
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

pub fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture_path(name)).unwrap()
}

pub fn read_path(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Read> {
    read_all(path, options).map(|(messages, summary)| Read { messages, summary })
}

#[track_caller]
pub fn fixture(name: &str) -> Read {
    read_path(fixture_path(name), &ReadOptions::default()).unwrap()
}

pub fn try_read(name: &str, content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Read> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    read_path(folder.path().join(name), options)
}

#[track_caller]
pub fn read(name: &str, content: impl AsRef<[u8]>) -> Read {
    try_read(name, content, &ReadOptions::default()).unwrap()
}

/// The error must name the file, and hold all these words.
#[track_caller]
pub fn assert_refused(name: &str, content: impl AsRef<[u8]>, words: &[&str]) {
    let result = try_read(name, content, &ReadOptions::default());
    let error = result.map(|read| read.summary).unwrap_err().to_string();
    for word in words.iter().chain([&name]) {
        assert!(error.contains(word), "no '{word}' in: {error}");
    }
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}
