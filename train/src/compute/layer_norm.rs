use super::cpu::{Values, dot, vectorized};
use super::{Backward, Matrix, Operation, matrix};
use burn::backend::Flex;
use burn::prelude::*;

/// From an input [rows, width], a scale and a shift [1, width] to the normalized input.
pub(crate) struct LayerNorm {
    pub epsilon: f32,
}

impl Operation<3> for LayerNorm {
    fn plain<B: Backend>(self, [input, scale, shift]: [Matrix<B>; 3]) -> Matrix<B> {
        let centred = input.clone() - input.mean_dim(1);
        let deviation = ((centred.clone() * centred.clone()).mean_dim(1) + self.epsilon).sqrt();
        centred / deviation * scale + shift
    }

    fn fused(self, inputs: [Matrix<Flex>; 3]) -> (Matrix<Flex>, Backward<3>) {
        let [mut normal, scale, shift] = inputs.map(Values::of);
        let width = scale.len();
        let averager = vec![1.0 / width as f32; width];
        let (mut output, mut factors) = (Vec::with_capacity(normal.len()), Vec::new());
        vectorized! {
            for row in normal.chunks_mut(width) {
                let mean = dot(row, &averager);
                row.iter_mut().for_each(|value| *value -= mean);
                let factor = 1.0 / (dot(row, row) / width as f32 + self.epsilon).sqrt();
                row.iter_mut().for_each(|value| *value *= factor);
                output.extend(row.iter().zip(scale.iter().zip(&*shift)).map(|(value, (scale, shift))| value * scale + shift));
                factors.push(factor);
            }
        }
        let backward = move |gradient| {
            let mut gradient = Values::of(gradient);
            let (mut to_scale, mut to_shift) = (vec![0.0; width], vec![0.0; width]);
            vectorized! {
                for ((row, normal), factor) in gradient.chunks_mut(width).zip(normal.chunks(width)).zip(&factors) {
                    let totals = to_scale.iter_mut().zip(&mut to_shift);
                    for ((value, (to_scale, to_shift)), (normal, scale)) in row.iter_mut().zip(totals).zip(normal.iter().zip(&*scale)) {
                        *to_scale += *value * normal;
                        *to_shift += *value;
                        *value *= scale;
                    }
                    let (mean, along) = (dot(row, &averager), dot(row, normal) / width as f32);
                    row.iter_mut().zip(normal).for_each(|(value, normal)| *value = (*value - mean - normal * along) * factor);
                }
            }
            [gradient.into_matrix(), matrix(to_scale, width), matrix(to_shift, width)]
        };
        (matrix(output, width), Box::new(backward))
    }
}
