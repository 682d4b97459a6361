//! A BERT encoder, with the mean of its last layer fed to an output layer.

use crate::compute::{Activation, Compute, LayerNorm, Matrix, matrix};
use crate::network::{Groups, Network, Noise, Weights};
use burn::tensor::activation::softmax;
use classpulse_quantize::checkpoint::Heads;
use ndarray::Array2;

/// Longer messages go in pieces; attention's cost grows with the square of this.
pub(super) const PIECE_TOKENS: usize = 126;

pub(super) struct Bert {
    pub heads: Heads,
    pub attention_heads: usize,
    pub layers: usize,
    /// The first layers, which fine-tuning leaves alone, like the embeddings.
    pub frozen_layers: usize,
    pub epsilon: f32,
    /// The ids that open and close a message.
    pub edges: [u32; 2],
    /// Never trained, and mostly unused, so they stay off the device.
    pub words: Array2<f32>,
    /// With the first token type's embedding added.
    pub positions: Array2<f32>,
}

impl Bert {
    /// [messages, width]
    pub fn encode<B: Compute>(&self, weights: &Weights<B>, messages: &[&[u32]]) -> Matrix<B> {
        let (count, width) = (messages.len(), self.words.ncols());
        let length = messages.iter().map(|message| message.len() + 2).max().unwrap_or(0);
        let mut embedded = vec![0.0; count * length * width];
        let mut penalties = vec![-1e9; count * length];
        // Padding rows belong to no message.
        let mut owners = vec![count; count * length];
        for (index, message) in messages.iter().enumerate() {
            let ids = self.edges[..1].iter().chain(*message).chain(&self.edges[1..]);
            for (position, &id) in ids.enumerate() {
                let row = index * length + position;
                let sum = &self.words.row(id as usize) + &self.positions.row(position);
                embedded[row * width..].iter_mut().zip(sum).for_each(|(slot, value)| *slot = value);
                (penalties[row], owners[row]) = (0.0, index);
            }
        }
        let penalties = matrix::<B>(penalties, length).reshape([count, 1, 1, length]);
        let head_width = width / self.attention_heads;

        let mut states = self.normalize(weights, "embeddings.LayerNorm", matrix(embedded, width));
        for layer in 0..self.layers {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let [query, key, value] = ["query", "key", "value"].map(|part| {
                let projected =
                    weights.linear(&name(&format!("attention.self.{part}")), states.clone());
                projected.reshape([count, length, self.attention_heads, head_width]).swap_dims(1, 2)
            });
            let scores =
                query.matmul(key.swap_dims(2, 3)) / (head_width as f32).sqrt() + penalties.clone();
            let attended =
                softmax(scores, 3).matmul(value).swap_dims(1, 2).reshape([count * length, width]);
            let attended = weights.linear(&name("attention.output.dense"), attended) + states;
            let attended = self.normalize(weights, &name("attention.output.LayerNorm"), attended);
            let inner = B::run(
                Activation::Gelu,
                [weights.linear(&name("intermediate.dense"), attended.clone())],
            );
            states = self.normalize(
                weights,
                &name("output.LayerNorm"),
                weights.linear(&name("output.dense"), inner) + attended,
            );
        }
        Groups::new(owners, count).mean(states)
    }

    fn normalize<B: Compute>(
        &self,
        weights: &Weights<B>,
        layer: &str,
        input: Matrix<B>,
    ) -> Matrix<B> {
        let [scale, shift] = ["weight", "bias"].map(|part| weights.get(&format!("{layer}.{part}")));
        B::run(LayerNorm { epsilon: self.epsilon }, [input, scale, shift])
    }
}

impl Network for Bert {
    fn heads(&self) -> &Heads {
        &self.heads
    }

    fn logits<B: Compute>(
        &self,
        weights: &Weights<B>,
        messages: &[&[u32]],
        noise: &mut Noise,
    ) -> Matrix<B> {
        weights.linear("output", noise.drop_from(self.encode(weights, messages)))
    }

    fn piece_tokens(&self) -> Option<usize> {
        Some(PIECE_TOKENS)
    }

    fn is_frozen(&self, tensor: &str) -> bool {
        tensor.starts_with("embeddings.")
            || layer_of(tensor).is_some_and(|layer| layer < self.frozen_layers)
    }
}

pub(super) fn layer_of(tensor: &str) -> Option<usize> {
    tensor.strip_prefix("encoder.layer.")?.split('.').next()?.parse().ok()
}
