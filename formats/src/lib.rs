//! Reads the chat and forum files that teachers have, and writes results safely.
//!
//! ```no_run
//! use classpulse_formats::{ReadOptions, Source, Summary};
//!
//! let mut summary = Summary::default();
//! Source::from("chat.xml").read(&ReadOptions::default(), &mut summary, |message| {
//!     println!("{}: {}", message.row, message.text);
//!     Ok::<(), classpulse_formats::Error>(())
//! })?;
//! eprintln!("{summary}");
//! # Ok::<(), classpulse_formats::Error>(())
//! ```

mod bytes;
mod detect;
mod error;
pub mod limits;
mod markup;
mod message;
mod moment;
mod options;
pub mod output;
mod read;
mod readers;
mod scan;
mod sink;
mod source;
mod summary;
mod table;
mod text;
mod timeline;

pub use error::{Error, Result};
pub use message::{Message, MessageOf, OwnedMessage};
pub use options::{Format, ReadOptions};
pub use read::{open_text, read_all};
pub use source::Source;
pub use summary::{Skip, Summary, Warning};
pub use table::{TableRow, read_table};
pub mod charts;
pub mod page;
