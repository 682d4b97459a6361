use crate::MAX_LINE_BYTES;
use classpulse_engine::bundle::MAX_SIGNALS;
use serde::{Deserialize, Serialize};

/// The longest frame, with its closing zero.
pub const MAX_FRAME_BYTES: usize = 512;

/// The answer to one line.
pub type Reply<'a> = Result<Score<'a>, Refusal>;

/// What the model says of a message. It carries names, so the receiver need not know the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score<'a> {
    /// The likeliest label.
    pub label: &'a str,
    /// The probability of that label.
    pub probability: f32,
    /// The signals that fired.
    #[serde(borrow)]
    pub signals: heapless::Vec<&'a str, MAX_SIGNALS>,
    /// The main emotion, or `none`.
    pub emotion: &'a str,
    /// The processor cycles that all this took.
    pub cycles: u32,
}

/// Why a line has no score. New reasons go last, since a frame holds the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("the line is longer than {MAX_LINE_BYTES} bytes; split it")]
    TooLong,
    #[error("the line is not UTF-8; convert it")]
    NotUtf8,
    #[error("bytes were lost on the wire; check the baud rate, and wait for each reply")]
    LostBytes,
    #[error("the model is damaged or fails its self-test; flash the firmware again")]
    BadModel,
    #[error("the model needs more scratch memory; raise SCRATCH_LINES or use a smaller model")]
    ModelTooLarge,
    #[error("the model's names do not fit in {MAX_FRAME_BYTES} bytes; shorten them")]
    NamesTooLong,
}

/// The frame of `reply`, written in `buffer`.
pub fn encode<'b>(reply: &Reply, buffer: &'b mut [u8; MAX_FRAME_BYTES]) -> &'b [u8] {
    let mut write = |reply: &Reply| postcard::to_slice_cobs(reply, buffer).map(|frame| frame.len());
    let length = write(reply).or_else(|_| write(&Err(Refusal::NamesTooLong)));
    &buffer[..length.expect("a refusal takes four bytes")]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(label: &str) -> Reply<'_> {
        let signals = ["lost"].into();
        Ok(Score { label, probability: 0.75, signals, emotion: "sad", cycles: 300 })
    }

    #[test]
    fn frames_keep_their_bytes() {
        let frame = b"\x01\x05\x03bad\x01\x0F\x40\x3F\x01\x04lost\x03sad\xAC\x02\x00";
        assert_eq!(encode(&score("bad"), &mut [0; _]), frame);
        assert_eq!(postcard::from_bytes_cobs::<Reply>(&mut { *frame }), Ok(score("bad")));
        assert_eq!(encode(&Err(Refusal::NotUtf8), &mut [0; _]), [3, 1, 1, 0]);
    }

    #[test]
    fn a_score_too_long_for_a_frame_becomes_a_refusal() {
        let label = str::from_utf8(&[b'a'; MAX_FRAME_BYTES]).unwrap();
        assert_eq!(encode(&score(label), &mut [0; _]), [3, 1, 5, 0]);
    }
}
