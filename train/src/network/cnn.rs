use super::{Embedded, Noise, Weights};
use crate::compute::{Compute, Matrix, PoolWindows};
use burn::tensor::{Tensor, activation::relu};
use classpulse_quantize::checkpoint::Sizes;

/// The vector that the output layer reads, for each message.
pub(crate) fn summarize<B: Compute>(
    sizes: &Sizes,
    weights: &Weights<B>,
    batch: &Embedded<B>,
    noise: &mut Noise,
) -> Matrix<B> {
    let pool = |(index, &width)| {
        let filters = weights.get(&format!("convolutions.{index}.weight"));
        let windows = PoolWindows { messages: batch.messages.clone(), width };
        B::run(windows, [batch.vectors.clone(), filters])
            + weights.get(&format!("convolutions.{index}.bias"))
    };
    let features = relu(Tensor::cat(sizes.windows.iter().enumerate().map(pool).collect(), 1));
    let features = noise.drop_from(features); // [messages, windows × filters]
    if sizes.hidden == 0 { features } else { relu(weights.linear("hidden", features)) }
}
