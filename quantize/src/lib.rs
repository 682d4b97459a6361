//! Turns float checkpoints and word lists into the bundles that the engine reads.

mod char_table;
pub mod folding;
pub mod lexicon;
