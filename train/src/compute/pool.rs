use super::cpu::{Values, vectorized};
use super::{Backward, Matrix, Operation, matrix, rows};
use burn::backend::Flex;
use burn::prelude::*;
use classpulse_engine::kernels::float::add_scaled;
use rayon::prelude::*;
use std::sync::Arc;

/// A convolution and its maximum over time, in folded form: each distinct token of the batch is
/// projected once.
///
/// From `embedded` [distinct tokens, embedding], whose row 0 is the zero padding, and `weights`
/// [width × filters, embedding] to [messages, filters].
pub(crate) struct PoolWindows {
    /// Each message as rows of `embedded`. A window starts at every one.
    pub messages: Arc<Vec<Vec<u32>>>,
    pub width: usize,
}

fn row_at(message: &[u32], position: usize) -> usize {
    message.get(position).map_or(0, |&row| row as usize)
}

impl Operation<2> for PoolWindows {
    fn plain<B: Backend>(self, [embedded, weights]: [Matrix<B>; 2]) -> Matrix<B> {
        let (width, filters) = (self.width, weights.dims()[0] / self.width);
        let length = self.messages.iter().map(Vec::len).max().unwrap_or(0);
        let distinct = embedded.dims()[0];
        let projected = embedded.matmul(weights.transpose()).reshape([distinct * width, filters]);
        // A short message repeats its last window, which cannot change its maximum.
        let starts = || {
            self.messages.iter().flat_map(|message| {
                (0..length).map(move |start| (message, start.min(message.len() - 1)))
            })
        };
        let taps = (0..width).map(|tap| {
            rows(
                projected.clone(),
                starts().map(|(message, start)| row_at(message, start + tap) * width + tap),
            )
        });
        let sums = taps.reduce(|a, b| a + b).expect("a window has a tap");
        sums.reshape([self.messages.len(), length, filters])
            .max_dim(1)
            .reshape([self.messages.len(), filters])
    }

    fn fused(self, [embedded, weights]: [Matrix<Flex>; 2]) -> (Matrix<Flex>, Backward<2>) {
        let (filters, columns) = (weights.dims()[0] / self.width, weights.dims()[1]);
        let projected = Values::of(embedded.clone().matmul(weights.clone().transpose()));
        let mut maxima = vec![f32::NEG_INFINITY; self.messages.len() * filters];
        let mut winners = vec![0u32; maxima.len()];
        let outputs = maxima.par_chunks_mut(filters).zip(winners.par_chunks_mut(filters));
        outputs.zip(&*self.messages).with_min_len(32).for_each(|((maxima, winners), message)| {
            vectorized!(find_maxima(&projected, self.width, message, maxima, winners));
        });

        // Only a filter's winning window has a gradient, so no matrix product is needed.
        let (embedded, weights) = (Values::of(embedded), Values::of(weights));
        let backward = move |gradient| {
            let gradient = Values::of(gradient);
            let scatter = |source: &[f32], length: usize, to_weights: bool| {
                let mut total = vec![0.0; length];
                let per_message =
                    gradient.chunks(filters).zip(winners.chunks(filters)).zip(&*self.messages);
                vectorized! {
                    for ((gradient, winners), message) in per_message {
                        for filter in (0..filters).filter(|&filter| gradient[filter] != 0.0) {
                            for tap in 0..self.width {
                                let (token, weight) = (row_at(message, winners[filter] as usize + tap), tap * filters + filter);
                                let (from, to) = if to_weights { (token, weight) } else { (weight, token) };
                                add_scaled(&mut total[to * columns..][..columns], gradient[filter], &source[from * columns..][..columns]);
                            }
                        }
                    }
                }
                matrix(total, columns)
            };
            rayon::join(
                || scatter(&weights, embedded.len(), false),
                || scatter(&embedded, weights.len(), true),
            )
            .into()
        };
        (matrix(maxima, filters), Box::new(backward))
    }
}

#[inline(always)]
fn find_maxima(
    projected: &[f32],
    width: usize,
    message: &[u32],
    maxima: &mut [f32],
    winners: &mut [u32],
) {
    let filters = maxima.len();
    let mut sums = vec![0.0; filters];
    for start in 0..message.len() {
        let entries =
            |tap| &projected[(row_at(message, start + tap) * width + tap) * filters..][..filters];
        sums.copy_from_slice(entries(0));
        for tap in 1..width {
            sums.iter_mut().zip(entries(tap)).for_each(|(sum, entry)| *sum += entry);
        }
        for ((maximum, winner), &sum) in maxima.iter_mut().zip(winners.iter_mut()).zip(&sums) {
            // Arithmetic, not a branch or a masked store, which are slow here.
            *winner = (*winner).max(u32::from(sum > *maximum) * start as u32);
            *maximum = maximum.max(sum);
        }
    }
}
