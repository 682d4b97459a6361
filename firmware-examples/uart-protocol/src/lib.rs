//! The firmware's serial protocol, for both ends of the wire. docs/embedding.md specifies it.
//!
//! The sender writes a line of UTF-8, and waits for one frame: a [`Reply`] in postcard, COBS-encoded
//! and ended by a zero byte.
#![no_std]
#![warn(missing_docs)]

mod line;
mod reply;

pub use line::{LineReader, MAX_LINE_BYTES};
pub use reply::{MAX_FRAME_BYTES, Refusal, Reply, Score, encode};
