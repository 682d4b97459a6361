use anyhow::{Result, ensure};
use classpulse_engine::bundle::{MAX_LABELS, MAX_PIECE_TOKENS, MAX_SIGNALS, MAX_UNITS, MAX_WIDTH};
use serde::{Deserialize, Serialize};

/// The kinds of network that a device runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arch {
    Cnn,
    Han,
    Lstm,
    LstmAttention,
}

impl Arch {
    pub fn has_convolutions(self) -> bool {
        matches!(self, Self::Cnn | Self::Han)
    }

    pub fn is_recurrent(self) -> bool {
        self != Self::Cnn
    }
}

/// A network's kind and sizes. Sizes of parts that the kind lacks are ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    pub arch: Arch,
    /// The width of a token's embedding.
    pub embedding: usize,
    /// The tokens that each convolution spans.
    #[serde(default)]
    pub windows: Vec<usize>,
    /// Filters of each convolution.
    #[serde(default)]
    pub filters: usize,
    /// Units of the CNN's hidden layer; 0 for none.
    #[serde(default)]
    pub hidden: usize,
    /// Units of each LSTM layer.
    #[serde(default)]
    pub units: usize,
    /// The tokens that a recurrent network reads at once.
    #[serde(default)]
    pub piece_tokens: usize,
}

impl Sizes {
    /// Checks the sizes against what the engine can run.
    pub fn check(&self) -> Result<()> {
        let within = |name: &str, value: usize, most: usize| {
            ensure!((1..=most).contains(&value), "{name} must be from 1 to {most}, not {value}");
            Ok(())
        };
        within("the embedding width", self.embedding, MAX_UNITS)?;
        within("the hidden units", self.hidden.max(1), MAX_UNITS)?;
        if self.arch.has_convolutions() {
            within("the number of windows", self.windows.len(), MAX_WIDTH)?;
            self.windows.iter().try_for_each(|&width| within("a window", width, MAX_WIDTH))?;
            within("the filters", self.filters, MAX_UNITS)?;
        }
        if self.arch.is_recurrent() {
            within("the LSTM units", self.units, MAX_UNITS / 4)?;
            within("the tokens of a piece", self.piece_tokens, MAX_PIECE_TOKENS)?;
        }
        Ok(())
    }

    /// The lengths of the vectors that are joined to feed the output layer.
    pub(crate) fn output_inputs(&self) -> Vec<usize> {
        match self.arch {
            Arch::Cnn if self.hidden > 0 => vec![self.hidden],
            Arch::Cnn => vec![self.filters; self.windows.len()],
            Arch::Han => vec![self.filters, self.units],
            Arch::Lstm | Arch::LstmAttention => vec![self.units],
        }
    }
}

/// The names of what a model predicts: one label of several, and any number of signals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heads {
    pub labels: Vec<String>,
    #[serde(default)]
    pub signals: Vec<String>,
}

impl Heads {
    /// The number of logits: the labels', then the signals'.
    pub fn outputs(&self) -> usize {
        self.labels.len() + self.signals.len()
    }

    /// Checks the names against what a bundle can hold.
    pub fn check(&self) -> Result<()> {
        let (labels, signals) = (self.labels.len(), self.signals.len());
        ensure!(
            (2..=MAX_LABELS).contains(&labels),
            "a model takes 2 to {MAX_LABELS} labels, not {labels}"
        );
        ensure!(
            signals <= MAX_SIGNALS,
            "a model takes at most {MAX_SIGNALS} signals, not {signals}"
        );
        for name in self.labels.iter().chain(&self.signals) {
            ensure!(
                !name.is_empty() && !name.contains(['\n', '\r']),
                "the name {name:?} must be one line"
            );
        }
        Ok(())
    }
}

/// A checkpoint's `config.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    #[serde(flatten)]
    pub sizes: Sizes,
    #[serde(flatten)]
    pub heads: Heads,
    /// The most bytes that its bundle may have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_size: Option<usize>,
}

impl Config {
    /// The name and shape of every tensor, as PyTorch's modules have them.
    pub fn tensor_shapes(&self, vocabulary_size: usize) -> Vec<(String, Vec<usize>)> {
        let Sizes { arch, embedding, ref windows, filters, hidden, units, .. } = self.sizes;
        let mut shapes = vec![("embedding.weight".to_owned(), vec![vocabulary_size, embedding])];
        let mut add = |name: &str, shape: &[usize]| shapes.push((name.to_owned(), shape.to_vec()));
        for (index, &width) in windows.iter().enumerate().filter(|_| arch.has_convolutions()) {
            add(&format!("convolutions.{index}.weight"), &[filters, embedding, width]);
            add(&format!("convolutions.{index}.bias"), &[filters]);
        }
        for (layer, inputs) in
            [embedding, units].into_iter().enumerate().filter(|_| arch.is_recurrent())
        {
            add(&format!("lstm.weight_ih_l{layer}"), &[4 * units, inputs]);
            add(&format!("lstm.weight_hh_l{layer}"), &[4 * units, units]);
            add(&format!("lstm.bias_ih_l{layer}"), &[4 * units]);
            add(&format!("lstm.bias_hh_l{layer}"), &[4 * units]);
        }
        match arch {
            Arch::Cnn if hidden > 0 => {
                add("hidden.weight", &[hidden, windows.len() * filters]);
                add("hidden.bias", &[hidden]);
            }
            Arch::Han => {
                for (gate, own, other) in
                    [("local_gate", filters, units), ("state_gate", units, filters)]
                {
                    add(&format!("{gate}.value.weight"), &[own, own]);
                    add(&format!("{gate}.gate.weight"), &[own, own]);
                    add(&format!("{gate}.context.weight"), &[own, other]);
                    add(&format!("{gate}.context.bias"), &[own]);
                }
                add("attention.gated.weight", &[1, filters]);
                add("attention.local.weight", &[1, filters]);
                add("query.weight", &[units, filters]);
            }
            Arch::LstmAttention => add("attention.weight", &[1, units]),
            Arch::Cnn | Arch::Lstm => {}
        }
        add("output.weight", &[self.heads.outputs(), self.sizes.output_inputs().iter().sum()]);
        add("output.bias", &[self.heads.outputs()]);
        shapes
    }
}
