//! A scorer that owns its model, and the strings that its results point to.

use crate::status::{ClasspulseStatus, Failure};
use classpulse_engine::sma::Emotion;
use classpulse_engine::{Bundle, Kernel, Scorer, ScratchLine, bundle::AlignedBytes};
use std::error::Error;
use std::ffi::{CString, c_char};

/// What a model says of one message. Its pointers last until the scorer's next call.
#[repr(C)]
pub struct ClasspulseResult {
    /// The likeliest label.
    pub label: *const c_char,
    /// The probability of that label.
    pub probability: f32,
    /// All of the model's labels.
    pub labels: *const *const c_char,
    /// A probability for each of `labels`.
    pub probabilities: *const f32,
    /// The length of `labels` and of `probabilities`.
    pub label_count: usize,
    /// The signals that fired.
    pub signals: *const *const c_char,
    /// The length of `signals`.
    pub signal_count: usize,
    /// The main emotion, or "none".
    pub emotion: *const c_char,
    /// The strengths of happy, love, proud, surprised, sad, disappointed, angry and scared.
    pub emotions: [f32; 8],
}

/// A model with its working memory. One thread may use it at a time.
pub struct ClasspulseScorer {
    scorer: Scorer<'static, Vec<ScratchLine>>,
    labels: Names,
    signals: Names,
    /// The eight emotions, then `none`.
    emotions: Names,
    fired: Vec<*const c_char>,
    /// Last, so that `scorer`, which reads it, is dropped first.
    _model: AlignedBytes,
}

/// Strings as C wants them.
struct Names {
    pointers: Vec<*const c_char>,
    _strings: Vec<CString>,
}

impl Names {
    fn new<'n>(names: impl Iterator<Item = &'n str>) -> Result<Self, Failure> {
        let strings: Vec<_> =
            names.map(CString::new).collect::<Result<_, _>>().map_err(bad_model)?;
        Ok(Self { pointers: strings.iter().map(|name| name.as_ptr()).collect(), _strings: strings })
    }
}

fn bad_model(error: impl Error) -> Failure {
    (ClasspulseStatus::BadModel, format!("cannot use the model: {error}"))
}

impl ClasspulseScorer {
    pub(crate) fn new(bytes: &[u8]) -> Result<Self, Failure> {
        let model = AlignedBytes::from(bytes);
        // SAFETY: the bytes are on the heap, where they stay unchanged until `scorer` is dropped.
        let bytes: &'static [u8] =
            unsafe { std::slice::from_raw_parts(model.as_ptr(), model.len()) };
        let bundle = Bundle::parse(bytes).map_err(bad_model)?;
        let (labels, signals) = (Names::new(bundle.labels())?, Names::new(bundle.signals())?);
        let emotions = Names::new(Emotion::ALL.map(Emotion::name).into_iter().chain(["none"]))?;
        let mut scorer = Scorer::on_heap(bundle, Kernel::best()).map_err(bad_model)?;
        scorer.self_test().map_err(bad_model)?;
        Ok(Self { scorer, labels, signals, emotions, fired: Vec::new(), _model: model })
    }

    pub(crate) fn score(&mut self, text: &str) -> ClasspulseResult {
        let emotions = self.scorer.bundle().emotions(text);
        let main = emotions.main().map_or(Emotion::ALL.len(), |emotion| emotion as usize);
        let verdict = self.scorer.score(text);
        let signals = self.signals.pointers.iter().enumerate();
        let fired = signals.filter(|(bit, _)| verdict.signals >> bit & 1 == 1);
        self.fired.clear();
        self.fired.extend(fired.map(|(_, &name)| name));
        ClasspulseResult {
            label: self.labels.pointers[verdict.label],
            probability: verdict.probabilities[verdict.label],
            labels: self.labels.pointers.as_ptr(),
            probabilities: verdict.probabilities.as_ptr(),
            label_count: verdict.probabilities.len(),
            signals: self.fired.as_ptr(),
            signal_count: self.fired.len(),
            emotion: self.emotions.pointers[main],
            emotions: Emotion::ALL.map(|emotion| emotions.get(emotion)),
        }
    }
}
