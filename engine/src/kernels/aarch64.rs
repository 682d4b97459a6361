//! Products for 64-bit ARM. The other loops need nothing here: LLVM vectorises them with NEON.

use super::multiply::{GroupWeights, Product};
use bytemuck::{cast, pod_read_unaligned};
use core::arch::{aarch64::*, asm};

/// [quad of inputs][quarter of the outputs]
#[inline(always)]
fn vectors(weights: &GroupWeights) -> [[int8x16_t; 4]; 4] {
    pod_read_unaligned(bytemuck::bytes_of(weights))
}

#[target_feature(enable = "neon")]
pub(super) fn multiply_neon(product: Product) {
    // One row has eight chains of products, enough for an in-order core. Two rows would spill.
    product.tile::<1, _>(
        [[vdupq_n_s32(0); 2]; 4],
        |mut sums, weights, inputs| {
            // SAFETY: it reads these 16 bytes, at any alignment.
            let quads = unsafe { vld4q_dup_s32(inputs.as_ptr().cast()) };
            let quads: [int8x16_t; 4] = cast([quads.0, quads.1, quads.2, quads.3]);
            for (quarter, [low_sums, high_sums]) in sums.iter_mut().enumerate() {
                // `MAX_LANE_SUM` keeps these 16-bit sums exact.
                let (mut low, mut high) = (vdupq_n_s16(0), vdupq_n_s16(0));
                for (weights, quad) in vectors(weights).iter().zip(quads) {
                    low = vmlal_s8(low, vget_low_s8(weights[quarter]), vget_low_s8(quad));
                    high = vmlal_high_s8(high, weights[quarter], quad);
                }
                *low_sums = vpadalq_s16(*low_sums, low);
                *high_sums = vpadalq_s16(*high_sums, high);
            }
            sums
        },
        |sums| cast(sums.map(|[low, high]| vpaddq_s32(low, high))),
    );
}

#[target_feature(enable = "neon,dotprod")]
pub(super) fn multiply_dot(product: Product) {
    // A fourth row's sums would not fit in the registers beside a group's weights.
    product.tile::<3, _>(
        [vdupq_n_s32(0); 4],
        |sums, weights, inputs| {
            let ([first, second, third, fourth], inputs) = (vectors(weights), cast(*inputs));
            let sums = add_quad::<0>(sums, first, inputs);
            let sums = add_quad::<1>(sums, second, inputs);
            let sums = add_quad::<2>(sums, third, inputs);
            add_quad::<3>(sums, fourth, inputs)
        },
        cast,
    );
}

/// `vdotq_laneq_s32`, which stable Rust lacks, for each quarter of the outputs.
#[inline]
#[target_feature(enable = "neon,dotprod")]
fn add_quad<const QUAD: usize>(
    mut sums: [int32x4_t; 4],
    weights: [int8x16_t; 4],
    inputs: int8x16_t,
) -> [int32x4_t; 4] {
    // SAFETY: the instructions touch only these registers, and the function's features have them.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {4:v}.16b, {inputs:v}.4b[{quad}]",
            "sdot {1:v}.4s, {5:v}.16b, {inputs:v}.4b[{quad}]",
            "sdot {2:v}.4s, {6:v}.16b, {inputs:v}.4b[{quad}]",
            "sdot {3:v}.4s, {7:v}.16b, {inputs:v}.4b[{quad}]",
            inout(vreg) sums[0], inout(vreg) sums[1], inout(vreg) sums[2], inout(vreg) sums[3],
            in(vreg) weights[0], in(vreg) weights[1], in(vreg) weights[2], in(vreg) weights[3],
            inputs = in(vreg) inputs,
            quad = const QUAD,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
