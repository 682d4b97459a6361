//! A sliding window of decoded text, in which every line ends with `\n` alone.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::bytes::{Bytes, CHUNK_BYTES, read_more};
use crate::limits::RECORD_BYTES;
use crate::{Error, Result};

/// How much the detector sees, from the first byte that is not ASCII.
const DETECTION_BYTES: usize = 2048;

pub(crate) struct Text<'a> {
    bytes: Bytes<'a>,
    undecoded: Vec<u8>,
    /// `None` while all has been ASCII, which says nothing about the encoding.
    decoder: Option<Decoder>,
    window: String,
    start: usize,
    after_return: bool,
    finished: bool,
    lines_read: u64,
}

impl<'a> Text<'a> {
    pub fn new(bytes: Bytes<'a>, encoding: Option<&str>) -> Result<Self> {
        let named = encoding.map(|label| {
            Encoding::for_label_no_replacement(label.replace('_', "-").as_bytes()).ok_or_else(|| {
                Error::new(format!(
                    "unknown encoding '{label}'; use a name such as utf-8, gb18030, big5 or utf-16le"
                ))
            })
        });
        Ok(Self {
            bytes,
            undecoded: Vec::new(),
            decoder: named.transpose()?.map(Encoding::new_decoder),
            window: String::new(),
            start: 0,
            after_return: false,
            finished: false,
            lines_read: 0,
        })
    }

    /// What has been decoded and not yet consumed.
    #[inline]
    pub fn rest(&self) -> &str {
        &self.window[self.start..]
    }

    /// Whether [`Self::rest`] runs to the end of the input.
    pub fn finished(&self) -> bool {
        self.finished
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.start += length;
    }

    /// Extends [`Self::rest`]; false at the end of the input.
    pub fn fill(&mut self) -> Result<bool> {
        if self.finished {
            return Ok(false);
        }
        self.window.drain(..std::mem::take(&mut self.start));
        self.undecoded.clear();
        self.finished = read_more(&mut self.bytes, &mut self.undecoded)? == 0;
        if self.decoder.is_none() && !self.undecoded.is_ascii() {
            self.decoder = Some(self.detect_encoding()?.new_decoder());
        }
        let length = self.window.len();
        if let Some(decoder) = &mut self.decoder {
            let room = decoder.max_utf8_buffer_length(self.undecoded.len());
            self.window.reserve(room.unwrap_or_default());
            let (_, _, replaced) =
                decoder.decode_to_string(&self.undecoded, &mut self.window, self.finished);
            self.bytes.health.undecodable.update(|before| before || replaced);
        } else {
            self.window.push_str(str::from_utf8(&self.undecoded).map_err(Error::new)?);
        }
        self.unify_line_ends(length);
        Ok(true)
    }

    /// Extends a record that has no end yet, unless it is already past `limit`.
    pub fn fill_record(&mut self, unit: &str, row: u64, limit: usize) -> Result<bool> {
        if self.rest().len() > limit {
            return Err(Error::too_long(unit, row, limit));
        }
        self.fill()
    }

    /// Reads enough to tell the format by, but waits for no more than one line from a pipe.
    pub fn fill_sample(&mut self) -> Result<()> {
        while self.rest().len() < CHUNK_BYTES / 2 {
            let whole_lines = self.rest().rsplit_once('\n').map_or("", |(lines, _)| lines.trim());
            if (self.bytes.live && !matches!(whole_lines, "" | "[" | "{")) || !self.fill()? {
                break;
            }
        }
        Ok(())
    }

    /// The next line and its number.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<(u64, &str)>> {
        self.lines_read += 1;
        let (length, ending) = loop {
            match memchr::memchr(b'\n', &self.window.as_bytes()[self.start..]) {
                Some(length) => break (length, 1),
                None if self.fill_record("line", self.lines_read, RECORD_BYTES)? => {}
                None if self.rest().is_empty() => return Ok(None),
                None => break (self.rest().len(), 0),
            }
        };
        let line = &self.window[self.start..self.start + length];
        self.start += length + ending;
        Ok(Some((self.lines_read, line)))
    }

    fn detect_encoding(&mut self) -> Result<&'static Encoding> {
        let first = Encoding::ascii_valid_up_to(&self.undecoded);
        while self.undecoded.len() < first + DETECTION_BYTES
            && !(self.bytes.live && self.undecoded[first..].contains(&b'\n'))
            && read_more(&mut self.bytes, &mut self.undecoded)? > 0
        {}
        if let Some((encoding, _)) = Encoding::for_bom(&self.undecoded) {
            return Ok(encoding);
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.undecoded[..self.undecoded.len().min(first + DETECTION_BYTES)], false);
        let encoding = detector.guess(None, Utf8Detection::Allow);
        self.bytes.health.guessed_encoding.set((encoding != UTF_8).then(|| encoding.name()));
        Ok(encoding)
    }

    fn unify_line_ends(&mut self, from: usize) {
        let added = &self.window[from..];
        if added.is_empty()
            || (!self.after_return && memchr::memchr(b'\r', added.as_bytes()).is_none())
        {
            return;
        }
        let added = self.window.split_off(from);
        let mut start = usize::from(self.after_return && added.starts_with('\n'));
        for position in memchr::memchr_iter(b'\r', added.as_bytes()) {
            self.window.push_str(&added[start..position]);
            self.window.push('\n');
            start = position + 1 + usize::from(added.as_bytes().get(position + 1) == Some(&b'\n'));
        }
        self.window.push_str(&added[start..]);
        self.after_return = added.ends_with('\r');
    }
}

/// Drops surrounding white space, the NULs of fixed-width exports and the byte-order marks of joined files.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    // Letters, digits and the lead bytes of Han characters and emoji start nothing to trim.
    let plain = |byte: u8| matches!(byte, b'!'..=b'~' | 0xe4..=0xe9 | 0xf0);
    match *text.as_bytes() {
        [first, .., b'!'..=b'~'] | [first, .., 0xe4..=0xe9, _, _] if plain(first) => text,
        _ => trim_slowly(text),
    }
}

#[inline(never)]
fn trim_slowly(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}'))
}

#[inline]
pub(crate) fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}
