//! Starts a student's embedding from an encoder's. It costs seconds, and tells the student about
//! the words that its own texts use too seldom to teach.

use super::Teacher;
use super::pretrained::Pretrained;
use anyhow::Result;
use classpulse_quantize::vocabulary::{SPECIAL_TOKENS, Vocabulary};
use ndarray::{Array2, Axis, s};

/// The spread of the borrowed values: well above that of the random ones that they are added to.
const SPREAD: f32 = 0.2;

/// Adds to `embedding` the encoder's vectors of the tokens in `teacher`'s language.
pub(super) fn add(
    encoder: &Pretrained,
    teacher: &Teacher,
    vocabulary: &Vocabulary,
    embedding: &mut Array2<f32>,
) -> Result<()> {
    let words = &encoder.network.words;
    let (mut rows, mut vectors) = (Vec::new(), Array2::zeros((0, words.ncols())));
    for (row, token) in vocabulary.tokens().iter().enumerate().skip(SPECIAL_TOKENS.len()) {
        let ids = if teacher.reads(token) { encoder.spell(token)? } else { continue };
        if let Some(mean) = words.select(Axis(0), &ids).mean_axis(Axis(0)) {
            rows.push(row);
            vectors.push_row(mean.view())?;
        }
    }
    let Some(mean) = vectors.mean_axis(Axis(0)) else { return Ok(()) };
    vectors -= &mean;
    let projected =
        vectors.dot(&main_directions(&vectors, embedding.ncols().min(words.ncols())).t());
    let factor = SPREAD / projected.std(0.0).max(f32::EPSILON);
    for (row, vector) in rows.into_iter().zip(projected.outer_iter()) {
        embedding.slice_mut(s![row, ..vector.len()]).scaled_add(factor, &vector);
    }
    Ok(())
}

/// Orthonormal rows that span the `count` directions in which centred `vectors` vary most.
fn main_directions(vectors: &Array2<f32>, count: usize) -> Array2<f32> {
    const ROUNDS: usize = 12;
    let covariance = vectors.t().dot(vectors);
    let mut directions = Array2::eye(vectors.ncols()).slice_move(s![..count, ..]);
    for _ in 0..ROUNDS {
        directions = directions.dot(&covariance);
        for index in 0..count {
            let (done, mut rest) = directions.view_mut().split_at(Axis(0), index);
            let mut direction = rest.row_mut(0);
            for earlier in done.outer_iter() {
                let overlap = direction.dot(&earlier);
                direction.scaled_add(-overlap, &earlier);
            }
            direction /= direction.dot(&direction).sqrt().max(f32::EPSILON);
        }
    }
    directions
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_main_direction_is_that_of_the_widest_spread() {
        let vectors = ndarray::array![[3.0, 4.0], [-3.0, -4.0], [0.8, -0.6], [-0.8, 0.6]];
        let found = super::main_directions(&vectors, 1);
        assert!(
            (found[(0, 0)] - 0.6).abs() < 1e-4 && (found[(0, 1)] - 0.8).abs() < 1e-4,
            "{found}"
        );
    }
}
