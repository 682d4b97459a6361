//! Folds and rounds float layers into the engine's three kinds.

use super::writer::Writer;
use classpulse_engine::bundle::LANES;
use classpulse_engine::kernels::{GROUP, MAX_LANE_SUM, weight_index};
use ndarray::{Array2, ArrayView1, Axis, s};
use rayon::prelude::*;

const MAX_WEIGHT: f32 = i8::MAX as f32;

pub(super) fn padded(units: usize) -> usize {
    units.next_multiple_of(LANES)
}

/// Pads each block of `matrix` along `axis` with zeros, to a multiple of [`LANES`].
pub(super) fn pad_blocks(matrix: &Array2<f32>, axis: usize, blocks: &[usize]) -> Array2<f32> {
    let mut shape = matrix.raw_dim();
    shape[axis] = blocks.iter().map(|&block| padded(block)).sum();
    let mut result = Array2::zeros(shape);
    let (mut from, mut to) = (0, 0);
    for &block in blocks {
        let source = matrix.slice_axis(Axis(axis), (from..from + block).into());
        result.slice_axis_mut(Axis(axis), (to..to + block).into()).assign(&source);
        (from, to) = (from + block, to + padded(block));
    }
    result
}

/// A convolution: weights [taps × filters, embedding] and bias [1, filters], both padded.
pub(super) type Convolution = (Array2<f32>, Array2<f32>);

/// Precomputes embedding × filter for every token and tap, with one scale for each filter.
pub(super) fn add_folded<'a>(
    writer: &mut Writer<'a>,
    layer: &'a str,
    embedding: &Array2<f32>,
    convolutions: &[Convolution],
) {
    let folded: Vec<(Array2<i8>, Vec<f32>)> = convolutions
        .par_iter()
        .map(|(weights, bias)| {
            let (products, filters) = (embedding.dot(&weights.t()), bias.len());
            let scales: Vec<f32> = (0..filters)
                .map(|filter| {
                    usable(largest(products.slice(s![.., filter..;filters])) / MAX_WEIGHT)
                })
                .collect();
            let round = |(token, column)| {
                (products[(token, column)] / scales[column % filters]).round() as i8
            };
            (Array2::from_shape_fn(products.dim(), round), scales)
        })
        .collect();
    let row = |token| folded.iter().flat_map(move |(entries, _)| entries.row(token)).copied();
    writer.set(layer, "rows", &(0..embedding.nrows()).flat_map(row).collect::<Vec<i8>>());
    writer.set(
        layer,
        "scales",
        &folded.iter().flat_map(|(_, scales)| scales).copied().collect::<Vec<_>>(),
    );
    writer.set(
        layer,
        "bias",
        &convolutions.iter().flat_map(|(_, bias)| bias).copied().collect::<Vec<_>>(),
    );
}

/// Rounds padded `weights` [outputs, inputs], with one scale for each output.
pub(super) fn add_dense<'a>(
    writer: &mut Writer<'a>,
    layer: &'a str,
    weights: &Array2<f32>,
    bias: Option<&Array2<f32>>,
) {
    let (outputs, inputs) = weights.dim();
    let (mut packed, mut affine) = (vec![0i8; outputs * inputs], vec![0f32; 3 * outputs]);
    for (output, row) in weights.outer_iter().enumerate() {
        // Rounding can add half a step to each of a lane's eight weights.
        let scale =
            usable((largest(row) / MAX_WEIGHT).max(heaviest_lane(row) / (MAX_LANE_SUM - 4) as f32));
        for (input, weight) in row.iter().enumerate() {
            packed[weight_index(output, input, inputs)] = (weight / scale).round() as i8;
        }
        let total: i32 =
            (0..inputs).map(|input| i32::from(packed[weight_index(output, input, inputs)])).sum();
        affine[output] = scale;
        affine[outputs + output] = total as f32 * scale;
        affine[2 * outputs + output] = bias.map_or(0.0, |bias| bias[(0, output)]);
    }
    writer.set(layer, "weights", &packed);
    writer.set(layer, "affine", &affine);
}

/// The largest sum of one sign in any lane: see [`MAX_LANE_SUM`].
fn heaviest_lane(row: ArrayView1<f32>) -> f32 {
    let heaviest_in = |group: ArrayView1<f32>| {
        let mut sums = [[0f32; 2]; 2];
        for (input, weight) in group.iter().enumerate() {
            sums[input % 4 / 2][usize::from(*weight < 0.0)] += weight.abs();
        }
        largest(sums.as_flattened())
    };
    row.exact_chunks(GROUP).into_iter().map(heaviest_in).fold(0.0, f32::max)
}

fn largest<'v>(values: impl IntoIterator<Item = &'v f32>) -> f32 {
    values.into_iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// An idle unit has all-zero weights, and must not get a zero scale.
fn usable(scale: f32) -> f32 {
    scale.max(1e-12)
}
