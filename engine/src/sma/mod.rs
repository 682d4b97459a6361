//! The Semantic Analysis Model: eight emotions from a lexicon and a few rules of grammar.
//!
//! Each emotion word gives `intensity × degree × negation × adversative + punctuation + emoticon`,
//! and a message's [`Emotions`] are the sums of these [`Term`]s. All arithmetic is on integers, in
//! one pass and constant memory. docs/emotions.md has the method.
//!
//! ```
//! use classpulse_engine::{Folding, sma::Lexicon};
//!
//! fn show(lexicon: Lexicon, folding: &Folding, text: &str) {
//!     lexicon.explain(text, folding, |term| println!("{}: {term}", &text[term.span.clone()]));
//!     println!("{:?}", lexicon.score(text, folding).main());
//! }
//! ```

mod clause;
mod clue;
mod emotion;
mod scanner;
pub mod table;
mod term;

pub use emotion::{Emotion, Emotions, Thousandths};
pub use scanner::is_han;
pub use table::{Lexicon, LexiconError};
pub use term::Term;

use crate::Folding;

impl Lexicon<'_> {
    /// The emotions of one message.
    pub fn score(&self, text: &str, folding: &Folding) -> Emotions {
        let mut emotions = Emotions::default();
        self.explain(text, folding, |term| emotions.add(term));
        emotions
    }

    /// Reports every term that [`score`](Self::score) adds up, in the order of the text.
    pub fn explain(&self, text: &str, folding: &Folding, report: impl FnMut(&Term)) {
        let mut clause = clause::Clause::new(text, report);
        scanner::Scanner { lexicon: *self, folding, text }.for_each(|found| clause.read(found));
        clause.finish();
    }
}
