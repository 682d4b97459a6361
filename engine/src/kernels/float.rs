//! Float loops that vectorise, and give the same bits with vectors of any width.

use super::MAX_INPUT;
use crate::bundle::LANES;

// Unlike `f32::max` and `f32::min`, these are one instruction on x86.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The hyperbolic tangent to within 0.0001, as a Padé fraction.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    const REACHES_ONE: f32 = 4.97;
    let x = smaller(larger(x, -REACHES_ONE), REACHES_ONE);
    let square = x * x;
    let above = x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)));
    above / (135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0)))
}

/// The logistic function to within 0.00005.
#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    0.5 + 0.5 * tanh(0.5 * x)
}

/// Turns `values` into probabilities, in place.
#[inline]
pub fn softmax(values: &mut [f32]) {
    let highest = values.iter().copied().fold(f32::NEG_INFINITY, larger);
    let mut total = 0.0;
    for value in values.iter_mut() {
        *value = if *value == highest { 1.0 } else { libm::expf(*value - highest) };
        total += *value;
    }
    values.iter_mut().for_each(|value| *value /= total);
}

/// The index of the first of the highest `values`.
#[inline]
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

#[inline(always)]
fn reduce(mut lanes: [f32; LANES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = combine(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// The dot product of two vectors whose length is a multiple of [`LANES`].
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    reduce(sums, |a, b| a + b)
}

/// `total` += `weight` × `values`.
#[inline(always)]
pub fn add_scaled(total: &mut [f32], weight: f32, values: &[f32]) {
    total.iter_mut().zip(values).for_each(|(total, value)| *total += weight * value);
}

/// Rounds `values` to seven bits, and gives the `[lowest, step]` that restore them.
#[inline(always)]
pub(crate) fn quantize(values: &[f32], levels: &mut [u8]) -> [f32; 2] {
    let (mut lows, mut highs) = ([0.0; LANES], [0.0; LANES]);
    for values in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            lows[lane] = smaller(lows[lane], values[lane]);
            highs[lane] = larger(highs[lane], values[lane]);
        }
    }
    let lowest = reduce(lows, smaller);
    let step = larger(reduce(highs, larger) - lowest, 1e-20) / f32::from(MAX_INPUT);
    let per_step = 1.0 / step;
    // Adding 2²³ leaves the rounded integer in the low bits, with no saturating conversion.
    const ROUNDER: f32 = 8_388_608.0;
    for (level, value) in levels.iter_mut().zip(values) {
        *level = ((value - lowest) * per_step + ROUNDER).to_bits() as u8 & MAX_INPUT;
    }
    [lowest, step]
}
