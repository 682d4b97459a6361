#![no_std]
mod bundle;
pub mod text;
pub use bundle::BundleError;
pub use text::Folding;
