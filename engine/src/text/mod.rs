//! From text to token ids. The trainer calls this code too, so both see the same tokens.

mod char_table;
mod folding;
mod pieces;
mod symbols;
mod tokenizer;

pub use char_table::CharTable;
pub use folding::Folding;
pub use pieces::{Piece, PieceTable};
pub use symbols::{Symbol, for_each_symbol};
pub use tokenizer::{END, PADDING, START, Tokenizer, UNKNOWN};
