//! Scores classroom bullet-chats offline, in Chinese and English.
//!
//! ```
//! let model = classpulse::Model::embedded();
//! let mut scorer = model.scorer();
//! let score = scorer.score("太快了，完全没听懂");
//! assert_eq!(score.label(), "negative");
//! assert!(score.signals().any(|signal| signal == "confused"));
//! ```

mod model;

pub use classpulse_engine::sma::Emotion;
pub use model::{EmotionWord, Explanation, Model, ModelError, Score, Scorer, Span};
