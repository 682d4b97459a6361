use classpulse_engine::{BundleError, ScorerError};
use std::path::PathBuf;

/// Why a model cannot be used. It names the file and the cure.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the model {}: {problem}", path.display())]
pub struct ModelError {
    pub(super) path: PathBuf,
    pub(super) problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("{0}; give the path of a file that `classpulse-host export` wrote")]
    Unreadable(#[from] std::io::Error),
    #[error("it is larger than the limit of {} MiB", super::MAX_FILE_SIZE >> 20)]
    TooLarge,
    #[error(transparent)]
    Bundle(#[from] BundleError),
    #[error(transparent)]
    Scorer(#[from] ScorerError),
    #[cfg(feature = "onnx")]
    #[error("{0:#}")]
    Onnx(anyhow::Error),
    #[cfg(not(feature = "onnx"))]
    #[error(
        "this build cannot run ONNX files; use the .cpm bundle, or build with `--features onnx`"
    )]
    NoOnnx,
}
