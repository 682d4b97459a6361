use crate::Refusal;
use core::mem;

/// The longest line: about 680 Chinese characters.
pub const MAX_LINE_BYTES: usize = 2048;

/// Gathers bytes into lines, which may end with LF, CR or both.
#[derive(Default)]
pub struct LineReader {
    line: heapless::Vec<u8, MAX_LINE_BYTES>,
    refusal: Option<Refusal>,
    previous: u8,
}

impl LineReader {
    /// Takes one byte, and gives the line that it ends.
    pub fn push(&mut self, byte: u8) -> Option<Result<&str, Refusal>> {
        let previous = mem::replace(&mut self.previous, byte);
        if matches!(previous, b'\r' | b'\n') {
            self.line.clear();
        }
        match byte {
            b'\n' if previous == b'\r' => None,
            b'\r' | b'\n' => Some(match self.refusal.take() {
                Some(refusal) => Err(refusal),
                None => str::from_utf8(&self.line).map_err(|_| Refusal::NotUtf8),
            }),
            _ => {
                if self.line.push(byte).is_err() {
                    self.refusal = Some(Refusal::TooLong);
                }
                None
            }
        }
    }

    /// Refuses the line in progress, since the UART lost or garbled a part of it.
    pub fn mark_lost_bytes(&mut self) {
        self.refusal = Some(Refusal::LostBytes);
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;
    use std::{string::String, vec::Vec};

    fn lines(reader: &mut LineReader, bytes: &[u8]) -> Vec<Result<String, Refusal>> {
        bytes.iter().filter_map(|&byte| Some(reader.push(byte)?.map(String::from))).collect()
    }

    #[test]
    fn each_line_ending_gives_one_line() {
        let found = lines(&mut LineReader::default(), "懂了\nb\r\nc\r\r\n\nunfinished".as_bytes());
        assert_eq!(found, ["懂了", "b", "c", "", ""].map(|line| Ok(line.into())));
    }

    #[test]
    fn a_refused_line_does_not_spoil_the_next() {
        let (mut reader, longest) = (LineReader::default(), "a".repeat(MAX_LINE_BYTES));
        let bytes = [longest.as_bytes(), b"\n", longest.as_bytes(), b"a\n\xCC\xAB\xBF\xEC\n"];
        let found = lines(&mut reader, &bytes.concat());
        assert_eq!(found, [Ok(longest), Err(Refusal::TooLong), Err(Refusal::NotUtf8)]);
        reader.mark_lost_bytes();
        assert_eq!(lines(&mut reader, b"ost\nok\n"), [Err(Refusal::LostBytes), Ok("ok".into())]);
    }
}
