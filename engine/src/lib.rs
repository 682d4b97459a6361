//! The int8 runtime of classpulse. It needs neither `std` nor an allocator, and reads its model
//! in place.
//!
//! ```
//! use classpulse_engine::{Bundle, Kernel, Scorer, ScratchLine, include_bundle};
//!
//! let bundle = Bundle::parse(include_bundle!("../../models/classroom.cpm"))?;
//! let mut scorer = Scorer::new(bundle.clone(), Kernel::best(), [ScratchLine::ZERO; 160])?;
//! let verdict = scorer.score("老师讲得真清楚");
//! assert_eq!(bundle.labels().nth(verdict.label), Some("positive"));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "std")]
extern crate std;

pub mod bundle;
mod cnn;
mod han;
pub mod kernels;
mod layers;
mod scorer;
mod scratch;
pub mod sma;
pub mod text;

pub use bundle::{Bundle, BundleError};
pub use han::merge_piece;
pub use kernels::Kernel;
pub use scorer::{Scorer, ScorerError, Verdict};
pub use scratch::ScratchLine;
pub use text::Folding;

/// Like `include_bytes!`, but aligned as a bundle must be.
#[macro_export]
macro_rules! include_bundle {
    ($path:expr) => {{
        #[repr(C, align(64))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static BUNDLE: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &BUNDLE.0
    }};
}
