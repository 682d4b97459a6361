mod error;
pub use error::BundleError;
pub const FORMAT_VERSION: u32 = 1;
