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
    // Two rows' sums, a group's weights and the work in between fill the 32 registers.
    product.tile::<2, _>(
        [vdupq_n_s32(0); 4],
        #[inline(always)]
        |[mut a, mut b, mut c, mut d], weights, inputs| {
            let weights = vectors(weights);
            // SAFETY: the caller has NEON, which takes any alignment; these are 16 bytes.
            let quads = unsafe { vld4q_dup_s32(inputs.as_ptr().cast()) };
            let quads: [int8x16_t; 4] = cast([quads.0, quads.1, quads.2, quads.3]);
            add_two_quarters([&mut a, &mut b], weights.map(|quad| [quad[0], quad[1]]), quads);
            add_two_quarters([&mut c, &mut d], weights.map(|quad| [quad[2], quad[3]]), quads);
            [a, b, c, d]
        },
        cast,
    );
}

/// Four chains of products side by side, so that an in-order core never waits for one.
/// From intrinsics, LLVM interleaves more of them than there are registers.
#[inline(always)]
fn add_two_quarters(
    sums: [&mut int32x4_t; 2],
    weights: [[int8x16_t; 2]; 4],
    quads: [int8x16_t; 4],
) {
    // SAFETY: the caller has NEON, and the instructions touch only these registers.
    unsafe {
        asm!(
            // `MAX_LANE_SUM` keeps these 16-bit sums exact.
            "smull v0.8h, {a0:v}.8b, {x0:v}.8b", "smull2 v1.8h, {a0:v}.16b, {x0:v}.16b",
            "smull v2.8h, {b0:v}.8b, {x0:v}.8b", "smull2 v3.8h, {b0:v}.16b, {x0:v}.16b",
            "smlal v0.8h, {a1:v}.8b, {x1:v}.8b", "smlal2 v1.8h, {a1:v}.16b, {x1:v}.16b",
            "smlal v2.8h, {b1:v}.8b, {x1:v}.8b", "smlal2 v3.8h, {b1:v}.16b, {x1:v}.16b",
            "smlal v0.8h, {a2:v}.8b, {x2:v}.8b", "smlal2 v1.8h, {a2:v}.16b, {x2:v}.16b",
            "smlal v2.8h, {b2:v}.8b, {x2:v}.8b", "smlal2 v3.8h, {b2:v}.16b, {x2:v}.16b",
            "smlal v0.8h, {a3:v}.8b, {x3:v}.8b", "smlal2 v1.8h, {a3:v}.16b, {x3:v}.16b",
            "smlal v2.8h, {b3:v}.8b, {x3:v}.8b", "smlal2 v3.8h, {b3:v}.16b, {x3:v}.16b",
            "addp v0.8h, v0.8h, v1.8h", "addp v2.8h, v2.8h, v3.8h",
            "sadalp {a:v}.4s, v0.8h", "sadalp {b:v}.4s, v2.8h",
            a = inout(vreg) *sums[0], b = inout(vreg) *sums[1],
            a0 = in(vreg) weights[0][0], b0 = in(vreg) weights[0][1], x0 = in(vreg) quads[0],
            a1 = in(vreg) weights[1][0], b1 = in(vreg) weights[1][1], x1 = in(vreg) quads[1],
            a2 = in(vreg) weights[2][0], b2 = in(vreg) weights[2][1], x2 = in(vreg) quads[2],
            a3 = in(vreg) weights[3][0], b3 = in(vreg) weights[3][1], x3 = in(vreg) quads[3],
            out("v0") _, out("v1") _, out("v2") _, out("v3") _,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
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
