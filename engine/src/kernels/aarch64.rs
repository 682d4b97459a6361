use super::multiply::Product;
use bytemuck::{cast, pod_read_unaligned};
use core::arch::{aarch64::*, asm};

#[target_feature(enable = "neon")]
pub(super) fn multiply_neon(product: Product) {
    product.tile::<2, _>(
        [[vdupq_n_s32(0); 2]; 4],
        |mut sums, weights, inputs| {
            let weights: [[int8x16_t; 4]; 4] = pod_read_unaligned(bytemuck::bytes_of(weights));
            let quads = cast::<_, [i32; 4]>(*inputs).map(|quad| cast(vdupq_n_s32(quad)));
            for (quarter, [low_sums, high_sums]) in sums.iter_mut().enumerate() {
                // `MAX_LANE_SUM` keeps these 16-bit sums exact.
                let (mut low, mut high) = (vdupq_n_s16(0), vdupq_n_s16(0));
                for (weights, quad) in weights.iter().zip(quads) {
                    low = vmlal_s8(low, vget_low_s8(weights[quarter]), vget_low_s8(quad));
                    high = vmlal_high_s8(high, weights[quarter], quad);
                }
                (*low_sums, *high_sums) =
                    (vpadalq_s16(*low_sums, low), vpadalq_s16(*high_sums, high));
            }
            sums
        },
        |sums| cast(sums.map(|[low, high]| vpaddq_s32(low, high))),
    );
}

#[target_feature(enable = "neon,dotprod")]
pub(super) fn multiply_dot(product: Product) {
    product.tile::<4, _>(
        [vdupq_n_s32(0); 4],
        |mut sums, weights, inputs| {
            let weights: [[int8x16_t; 4]; 4] = pod_read_unaligned(bytemuck::bytes_of(weights));
            let inputs: int8x16_t = cast(*inputs);
            for (quarter, sums) in sums.iter_mut().enumerate() {
                *sums = dot::<0>(*sums, weights[0][quarter], inputs);
                *sums = dot::<1>(*sums, weights[1][quarter], inputs);
                *sums = dot::<2>(*sums, weights[2][quarter], inputs);
                *sums = dot::<3>(*sums, weights[3][quarter], inputs);
            }
            sums
        },
        cast,
    );
}

/// `vdotq_laneq_s32`, which stable Rust lacks.
#[inline]
#[target_feature(enable = "neon,dotprod")]
fn dot<const QUAD: usize>(mut sums: int32x4_t, weights: int8x16_t, inputs: int8x16_t) -> int32x4_t {
    // SAFETY: the instruction touches only these registers, and the function's features have it.
    unsafe {
        asm!(
            "sdot {sums:v}.4s, {weights:v}.16b, {inputs:v}.4b[{quad}]",
            sums = inout(vreg) sums,
            weights = in(vreg) weights,
            inputs = in(vreg) inputs,
            quad = const QUAD,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
