use super::cpu::{Values, vectorized};
use super::{Backward, Matrix, Operation, matrix};
use burn::backend::Flex;
use burn::prelude::*;
use classpulse_engine::kernels::float;

/// Activations that burn's CPU back end computes one number at a time.
#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Tanh,
    Gelu,
}

impl Operation<1> for Activation {
    fn plain<B: Backend>(self, [input]: [Matrix<B>; 1]) -> Matrix<B> {
        match self {
            Self::Tanh => input.tanh(),
            Self::Gelu => burn::tensor::activation::gelu(input),
        }
    }

    fn fused(self, [input]: [Matrix<Flex>; 1]) -> (Matrix<Flex>, Backward<1>) {
        let columns = input.dims()[1];
        let input = Values::of(input);
        let mut output = vec![0.0; input.len()];
        self.apply(&input, &mut output, |output, value, _| *output = value);
        let backward = move |gradient| {
            let mut gradient = Values::of(gradient);
            self.apply(&input, &mut gradient, |gradient, _, slope| *gradient *= slope);
            [gradient.into_matrix()]
        };
        (matrix(output, columns), Box::new(backward))
    }
}

impl Activation {
    /// Calls `update` with each result, and the activation's value and slope at its input.
    fn apply(self, inputs: &[f32], results: &mut [f32], update: impl Fn(&mut f32, f32, f32)) {
        vectorized! {
            match self {
                Self::Tanh => for (result, &input) in results.iter_mut().zip(inputs) {
                    let value = float::tanh(input);
                    update(result, value, 1.0 - value * value);
                },
                Self::Gelu => for (result, &input) in results.iter_mut().zip(inputs) {
                    let (value, slope) = gelu(input);
                    update(result, value, slope);
                },
            }
        }
    }
}

/// The exact (erf) GELU and its slope, through a fitted polynomial inside a tanh.
#[inline(always)]
fn gelu(x: f32) -> (f32, f32) {
    const TERMS: [f32; 3] = [0.797_507_9, 0.037_005_645, -0.000_351_516_8];
    // Past this the tanh is flat, and the polynomial would turn back.
    let square = (x * x).min(36.0);
    let tanh = float::tanh(x * (TERMS[0] + square * (TERMS[1] + square * TERMS[2])));
    let inner_slope = TERMS[0] + square * (3.0 * TERMS[1] + square * 5.0 * TERMS[2]);
    let share = 0.5 + 0.5 * tanh;
    (x * share, share + 0.5 * x * (1.0 - tanh * tanh) * inner_slope)
}
