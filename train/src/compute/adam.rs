use super::Matrix;
use super::cpu::{Values, vectorized};
use burn::backend::Flex;
use burn::prelude::*;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Keeps the moments of idle weights from decaying into denormal numbers, which are very slow.
const FLOOR: f32 = 1e-15;

/// The running mean of a tensor's gradient, and of its square.
pub(crate) type Moments<B> = [Matrix<B>; 2];

/// One update of Adam with decoupled weight decay.
#[derive(Clone, Copy)]
pub(crate) struct AdamStep {
    gradient_scale: f32,
    size: f32,
    keep: f32,
}

impl AdamStep {
    /// The update after `steps_done` others, for gradients multiplied by `gradient_scale`.
    pub fn new(
        steps_done: usize,
        learning_rate: f32,
        weight_decay: f32,
        gradient_scale: f32,
    ) -> Self {
        let unbias = |decay: f32| 1.0 - decay.powf(steps_done as f32 + 1.0);
        let size = learning_rate * unbias(SQUARE_DECAY).sqrt() / unbias(MEAN_DECAY);
        Self { gradient_scale, size, keep: 1.0 - learning_rate * weight_decay }
    }

    pub(super) fn plain<B: Backend>(
        self,
        weights: Matrix<B>,
        gradient: Matrix<B>,
        [mean, square]: Moments<B>,
    ) -> (Matrix<B>, Moments<B>) {
        let gradient = gradient * self.gradient_scale;
        let mean = mean * MEAN_DECAY + gradient.clone() * (1.0 - MEAN_DECAY);
        let square = square * SQUARE_DECAY + gradient.clone() * gradient * (1.0 - SQUARE_DECAY);
        let change = mean.clone() * self.size / (square.clone().sqrt() + EPSILON);
        (weights * self.keep - change, [mean, square])
    }

    pub(super) fn fused(
        self,
        weights: Matrix<Flex>,
        gradient: Matrix<Flex>,
        moments: Moments<Flex>,
    ) -> (Matrix<Flex>, Moments<Flex>) {
        let (mut weights, gradient) = (Values::of(weights), Values::of(gradient));
        let [mut means, mut squares] = moments.map(Values::of);
        vectorized! {
            let moments = means.iter_mut().zip(squares.iter_mut());
            for ((weight, gradient), (mean, square)) in weights.iter_mut().zip(gradient.iter()).zip(moments) {
                let gradient = gradient * self.gradient_scale + FLOOR;
                *mean = *mean * MEAN_DECAY + gradient * (1.0 - MEAN_DECAY);
                *square = *square * SQUARE_DECAY + gradient * gradient * (1.0 - SQUARE_DECAY);
                *weight = *weight * self.keep - *mean * self.size / (square.sqrt() + EPSILON);
            }
        }
        (weights.into_matrix(), [means, squares].map(Values::into_matrix))
    }
}
