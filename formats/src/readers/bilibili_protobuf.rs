//! Bilibili's protobuf segments (`DmSegMobileReply`), read a record at a time so that damage costs little.

use std::fmt::Write;
use std::io::{self, BufReader, Read};

use super::{is_effect, known};
use crate::bytes::Bytes;
use crate::limits::RECORD_BYTES;
use crate::sink::{CUT_OFF, Sink};
use crate::{Error, Message, Result, Skip};

const VARINT: u64 = 0;
const LENGTH_PREFIXED: u64 = 2;
/// Field 1 of the segment, repeated for each bullet-chat.
const RECORD_KEY: u64 = 1 << 3 | LENGTH_PREFIXED;

/// A record that opens with its id or position. As text, that would be a line break and a control character.
pub(crate) fn is_segment(mut head: &[u8]) -> bool {
    varint(&mut head) == Some(RECORD_KEY)
        && varint(&mut head).is_some()
        && matches!(head.first(), Some(0x08 | 0x10))
}

pub(crate) fn read(bytes: Bytes, sink: &mut Sink) -> Result<()> {
    let mut input = BufReader::new(bytes);
    let (mut payload, mut id, mut row) = (Vec::new(), String::new(), 1);
    while !io::BufRead::fill_buf(&mut input)?.is_empty() {
        let Some((key, _, length)) = field_start(&mut input) else {
            sink.damaged(row, "the data is damaged or cut off from here on; download it again");
            break;
        };
        if length > RECORD_BYTES as u64 {
            return Err(Error::too_long("record", row, RECORD_BYTES));
        }
        payload.clear();
        if input.by_ref().take(length).read_to_end(&mut payload)? < length as usize {
            sink.damaged(row, CUT_OFF);
            break;
        }
        if key == RECORD_KEY {
            match parse_record(&payload, &mut id) {
                Some((_, mode)) if is_effect(mode) => sink.skip(Skip::Effect),
                Some((message, _)) => sink.emit(&mut Message { row, ..message })?,
                None => sink.damaged(row, "it is no valid protobuf record"),
            }
            row += 1;
        }
    }
    Ok(())
}

/// The message and its mode.
fn parse_record<'a>(mut record: &'a [u8], id: &'a mut String) -> Option<(Message<'a>, u64)> {
    // Protobuf leaves out a field whose value is zero.
    let (mut message, mut mode) = (Message { time: Some(0.0), ..Message::default() }, 0);
    id.clear();
    while !record.is_empty() {
        let (key, number, length) = field_start(&mut record)?;
        let payload = record.split_off(..usize::try_from(length).ok()?)?;
        match (key >> 3, key & 7) {
            (1, VARINT) => write!(id, "{number}").ok()?,
            (2, VARINT) => message.time = Some(f64::from(number as i32) / 1000.0),
            (3, VARINT) => mode = number,
            (6, LENGTH_PREFIXED) => message.author = known(str::from_utf8(payload).ok()?),
            (7, LENGTH_PREFIXED) => message.text = str::from_utf8(payload).ok()?,
            (8, VARINT) => message.sent = Some(number as f64),
            _ => {}
        }
    }
    message.id = known(id);
    Some((message, mode))
}

/// A field's key, its value if that is a varint, and the length of what follows.
fn field_start(input: &mut impl Read) -> Option<(u64, u64, u64)> {
    let key = varint(input)?;
    Some(match key & 7 {
        VARINT => (key, varint(input)?, 0),
        LENGTH_PREFIXED => (key, 0, varint(input)?),
        1 => (key, 0, 8),
        5 => (key, 0, 4),
        _ => return None,
    })
}

fn varint(input: &mut impl Read) -> Option<u64> {
    let (mut value, mut byte) = (0, [0]);
    for shift in (0..64).step_by(7) {
        input.read_exact(&mut byte).ok()?;
        value |= u64::from(byte[0] & 0x7f) << shift;
        if byte[0] < 0x80 {
            return Some(value);
        }
    }
    None
}
