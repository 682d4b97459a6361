//! Reads chat and forum files, and draws the charts that reports share.

pub mod charts;
pub mod page;
