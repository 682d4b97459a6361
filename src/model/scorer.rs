use super::{Explanation, Model};
use classpulse_engine::sma::{Emotion, Emotions};
use classpulse_engine::{Bundle, Kernel, ScratchLine, Verdict};

/// Scores messages with one [`Model`], on one thread, without allocating.
pub struct Scorer<'m> {
    model: &'m Model,
    bundle: Bundle<'m>,
    network: Network<'m>,
    logits: Vec<f32>,
}

#[cfg_attr(
    feature = "onnx",
    expect(clippy::large_enum_variant, reason = "there is one per thread")
)]
enum Network<'m> {
    Engine(classpulse_engine::Scorer<'m, Vec<ScratchLine>>),
    #[cfg(feature = "onnx")]
    Onnx(&'m super::onnx::Network),
}

impl<'m> Scorer<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        let bundle = model.bundle();
        let logits = vec![0.0; bundle.output_count()];
        #[cfg(feature = "onnx")]
        if let Some(network) = &model.0.onnx {
            return Self { model, bundle, network: Network::Onnx(network), logits };
        }
        let engine = classpulse_engine::Scorer::on_heap(bundle.clone(), Kernel::best());
        Self {
            model,
            bundle,
            network: Network::Engine(engine.expect("loading checked this")),
            logits,
        }
    }

    /// Scores one message of any length.
    #[inline]
    pub fn score(&mut self, text: &str) -> Score<'_> {
        self.network.logits(&self.bundle, &[text], |_, logits| self.logits.copy_from_slice(logits));
        Score::new(self.model, &self.bundle, text, &mut self.logits)
    }

    /// Calls `each` with the index and the score of every text, in order.
    ///
    /// The scores are those of [`Scorer::score`]; a recurrent model gives them faster this way.
    #[inline]
    pub fn score_batch(&mut self, texts: &[&str], mut each: impl FnMut(usize, Score)) {
        self.network.logits(&self.bundle, texts, |index, logits| {
            each(index, Score::new(self.model, &self.bundle, texts[index], logits));
        });
    }

    /// The words that decided the label of `text`, and the arithmetic of its emotions.
    pub fn explain(&mut self, text: &str) -> Explanation {
        Explanation::new(&self.bundle, text, |credit| match &mut self.network {
            Network::Engine(engine) => engine.evidence(text, credit),
            #[cfg(feature = "onnx")]
            Network::Onnx(_) => {}
        })
    }
}

impl Network<'_> {
    #[inline]
    #[cfg_attr(not(feature = "onnx"), expect(unused_variables))]
    fn logits(&mut self, bundle: &Bundle, texts: &[&str], each: impl FnMut(usize, &mut [f32])) {
        match self {
            Self::Engine(engine) => engine.logits(texts, each),
            #[cfg(feature = "onnx")]
            Self::Onnx(network) => network.logits(bundle, texts, each),
        }
    }
}

/// What a model says of one message.
#[derive(Clone, Copy, Debug)]
pub struct Score<'s> {
    model: &'s Model,
    verdict: Verdict<'s>,
    emotions: Emotions,
}

impl<'s> Score<'s> {
    #[inline]
    fn new(model: &'s Model, bundle: &Bundle, text: &str, logits: &'s mut [f32]) -> Self {
        Self { model, verdict: bundle.decide(logits), emotions: bundle.emotions(text) }
    }

    /// The likeliest label.
    #[inline]
    pub fn label(&self) -> &'s str {
        &self.model.labels()[self.verdict.label]
    }

    /// Every label with its probability, in the order of [`Model::labels`].
    #[inline]
    pub fn scores(&self) -> impl Iterator<Item = (&'s str, f32)> + use<'s> {
        self.model
            .labels()
            .iter()
            .map(String::as_str)
            .zip(self.verdict.probabilities.iter().copied())
    }

    /// The signals that fired, in the order of [`Model::signals`].
    #[inline]
    pub fn signals(&self) -> impl Iterator<Item = &'s str> + use<'s> {
        let bits = self.verdict.signals;
        let named = self.model.signals().iter().enumerate();
        named.filter(move |(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| name.as_str())
    }

    /// The main emotion, if one is felt.
    #[inline]
    pub fn emotion(&self) -> Option<Emotion> {
        self.emotions.main()
    }

    /// The emotions that are present, with their intensities.
    #[inline]
    pub fn emotions(&self) -> impl Iterator<Item = (Emotion, f32)> + use<> {
        self.emotions.iter()
    }

    /// The label, probabilities and signals as indices and bits.
    #[inline]
    pub fn verdict(&self) -> Verdict<'s> {
        self.verdict
    }
}
