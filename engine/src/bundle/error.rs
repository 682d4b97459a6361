use super::FORMAT_VERSION;

/// Why some bytes are not a usable bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BundleError {
    /// The magic number is missing.
    #[error("it is not a classpulse model; make one with `classpulse-host export`")]
    NotABundle,
    /// A later release wrote it.
    #[error(
        "it has format version {0}, and this program reads up to {FORMAT_VERSION}; upgrade classpulse"
    )]
    NewerVersion(u32),
    /// The end is missing.
    #[error("it is cut off after {found} of {expected} bytes; copy it again")]
    CutOff {
        /// The bytes that are there.
        found: usize,
        /// The bytes that should be.
        expected: usize,
    },
    /// The contents changed after export.
    #[error("it is damaged (its checksum does not match); copy or export it again")]
    Checksum,
    /// The header does not decode, or describes an impossible network.
    #[error("its header is damaged; copy or export it again")]
    BadHeader,
    /// A table is absent, or has the wrong size or encoding.
    #[error("its table `{0}` is missing or damaged; copy or export it again")]
    BadTable(&'static str),
    /// The bytes do not start at a multiple of eight.
    #[error("it must lie at an address that is a multiple of 8")]
    Misaligned,
}
