use serde::{Deserialize, Serialize};

/// The most labels that a model can have.
pub const MAX_LABELS: usize = 256;
/// The most signals that a model can have.
pub const MAX_SIGNALS: usize = 32;
/// The widest convolution window.
pub const MAX_WIDTH: usize = 5;
/// The most units in any layer.
pub const MAX_UNITS: usize = 4096;
/// The most tokens that a recurrent network reads at once.
pub const MAX_PIECE_TOKENS: usize = 1024;
/// Layers are padded with idle units to a multiple of this, so that kernels have no remainders.
pub const LANES: usize = 16;

/// What a bundle holds, and where. Its postcard encoding is part of the file format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header<'a> {
    /// The model's name, for people.
    pub name: &'a str,
    /// The labels, one a line.
    pub labels: &'a str,
    /// The signals, one a line.
    pub signals: &'a str,
    /// The number of token ids.
    pub vocabulary_size: u16,
    /// The network's kind and sizes.
    pub architecture: Architecture,
    /// Messages with the results that they had at export.
    #[serde(borrow)]
    pub self_tests: heapless::Vec<SelfTest<'a>, 8>,
    /// The directory of the raw tables.
    #[serde(borrow)]
    pub tables: heapless::Vec<TableEntry<'a>, 48>,
}

/// A network's kind and sizes. Every count of units is a multiple of [`LANES`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Architecture {
    /// Convolutions, a maximum over time, and a hidden layer unless `hidden` is 0.
    Cnn {
        /// The convolutions.
        windows: Windows,
        /// Units of the hidden layer.
        hidden: u16,
    },
    /// Two LSTM layers, and a way to sum their states up.
    Recurrent {
        /// Units of each LSTM layer.
        units: u16,
        /// Longer texts are scored in pieces of this many tokens.
        piece_tokens: u16,
        /// How the states become one vector.
        summary: Summary,
    },
    /// No network: the bundle travels inside an ONNX file, which holds it.
    External {
        /// As for a recurrent network; 0 if the network reads any length.
        piece_tokens: u16,
    },
}

/// A set of convolutions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Windows {
    /// The tokens that each one spans.
    pub widths: heapless::Vec<u8, MAX_WIDTH>,
    /// Filters of each width.
    pub filters: u16,
}

/// How a recurrent network turns its states into one vector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Summary {
    /// Their mean: the `lstm` baseline.
    Mean,
    /// Attention with a learned query: the `lstm-attention` baseline.
    Attention,
    /// The HAN's gates and two attentions, over these convolutions and the states.
    Hierarchical(Windows),
}

/// A message and the results that it had at export.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SelfTest<'a> {
    /// The message.
    pub text: &'a str,
    /// The index of its label.
    pub label: u16,
    /// The probability of that label.
    pub probability: f32,
    /// A bit for each signal.
    pub signals: u32,
}

/// Where one table lies.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TableEntry<'a> {
    /// The layer that it belongs to.
    pub layer: &'a str,
    /// Its role in that layer.
    pub part: &'a str,
    /// How its bytes are read.
    pub encoding: Encoding,
    /// Bytes from the start of the tables.
    pub offset: u32,
    /// Its size in bytes.
    pub length: u32,
}

/// The type of a table's elements, all little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Encoding {
    Bytes,
    I8,
    U16,
    U64,
    F32,
}

/// A type that tables are made of.
pub trait Element: bytemuck::Pod {
    /// Its name in the directory.
    const ENCODING: Encoding;
}

macro_rules! elements {
    ($($element:ty => $encoding:ident),*) => {
        $(impl Element for $element { const ENCODING: Encoding = Encoding::$encoding; })*
    };
}
elements!(u8 => Bytes, i8 => I8, u16 => U16, u64 => U64, f32 => F32);
