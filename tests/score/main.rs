//! `classpulse score`, as a user runs it.

mod records;
mod running;
#[path = "../classroom/support.rs"]
mod support;
mod table;
