//! The float loops around the integer ones. LLVM keeps floats out of 32-bit NEON, which takes
//! numbers under 10⁻³⁸ for zero; those vanish in the sums that follow anyway.
//!
//! Every function needs a CPU with NEON.

use crate::kernels::{MAX_INPUT, float};

/// The loops' passes over buffers of these `lengths`, eight values at a time.
fn passes<const COUNT: usize>(lengths: [usize; COUNT]) -> usize {
    let passes = lengths.into_iter().min().unwrap_or(0) / 8;
    assert!(passes > 0);
    passes
}

pub unsafe fn activate(sums: &[i16], [scales, bias]: [&[f32]; 2], features: &mut [f32]) {
    // SAFETY: `passes` keeps within every buffer.
    unsafe {
        neon!(
            "vmov.i32 q3, #0",
            "2:",
            "vld1.16 {{d4-d5}}, [{sums}]!",
            "vld1.32 {{d16-d19}}, [{scales}]!",
            "vmovl.s16 q0, d4", "vmovl.s16 q1, d5",
            "vld1.32 {{d20-d23}}, [{bias}]!",
            "vcvt.f32.s32 q0, q0", "vcvt.f32.s32 q1, q1",
            "vmul.f32 q0, q0, q8", "vmul.f32 q1, q1, q9",
            "vadd.f32 q0, q0, q10", "vadd.f32 q1, q1, q11",
            "vmax.f32 q0, q0, q3", "vmax.f32 q1, q1, q3",
            "subs {passes}, #1",
            "vst1.32 {{d0-d3}}, [{features}]!",
            "bne 2b",
            passes = inout(reg) passes([sums.len(), scales.len(), bias.len(), features.len()]) => _,
            sums = inout(reg) sums.as_ptr() => _,
            scales = inout(reg) scales.as_ptr() => _,
            bias = inout(reg) bias.as_ptr() => _,
            features = inout(reg) features.as_mut_ptr() => _,
        );
    }
}

pub unsafe fn quantize(values: &[f32], levels: &mut [u8]) -> [f32; 2] {
    let passes = passes([values.len(), levels.len()]);
    let (lowest, highest): (f32, f32);
    // SAFETY: `passes` keeps within `values`.
    unsafe {
        neon!(
            "vmov.i32 q8, #0",
            "vmov.i32 q9, #0",
            "2:",
            "vld1.32 {{d20-d23}}, [{values}]!",
            "subs {passes}, #1",
            "vmin.f32 q8, q8, q10", "vmax.f32 q9, q9, q10",
            "vmin.f32 q8, q8, q11", "vmax.f32 q9, q9, q11",
            "bne 2b",
            "vpmin.f32 d16, d16, d17", "vpmax.f32 d18, d18, d19",
            "vpmin.f32 d16, d16, d16", "vpmax.f32 d18, d18, d18",
            "vmov.32 {lowest}, d16[0]", "vmov.32 {highest}, d18[0]",
            passes = inout(reg) passes => _,
            values = inout(reg) values.as_ptr() => _,
            lowest = out(reg) lowest,
            highest = out(reg) highest,
        );
    }
    let step = float::step_between(lowest, highest);
    // SAFETY: `passes` keeps within both buffers.
    unsafe {
        neon!(
            "vdup.32 q8, {lowest}",
            "vdup.32 q9, {per_step}",
            "vdup.32 q10, {rounder}",
            "vmov.i8 d4, #{max_input}",
            "2:",
            "vld1.32 {{d0-d3}}, [{values}]!",
            "vsub.f32 q0, q0, q8", "vsub.f32 q1, q1, q8",
            "vmul.f32 q0, q0, q9", "vmul.f32 q1, q1, q9",
            "vadd.f32 q0, q0, q10", "vadd.f32 q1, q1, q10",
            "vmovn.i32 d0, q0", "vmovn.i32 d1, q1",
            "vmovn.i16 d0, q0",
            "vand d0, d0, d4",
            "subs {passes}, #1",
            "vst1.8 {{d0}}, [{levels}]!",
            "bne 2b",
            passes = inout(reg) passes => _,
            values = inout(reg) values.as_ptr() => _,
            levels = inout(reg) levels.as_mut_ptr() => _,
            lowest = in(reg) lowest,
            per_step = in(reg) 1.0 / step,
            rounder = in(reg) float::ROUNDER,
            max_input = const MAX_INPUT,
        );
    }
    [lowest, step]
}

pub unsafe fn restore(row: &mut [f32], [scales, totals, bias]: [&[f32]; 3], range: [f32; 2]) {
    // SAFETY: `passes` keeps within every buffer.
    unsafe {
        neon!(
            "vld1.32 {{d4}}, [{range}]",
            "2:",
            "vld1.32 {{d0-d3}}, [{row}]",
            "vld1.32 {{d16-d19}}, [{scales}]!",
            "vld1.32 {{d20-d23}}, [{totals}]!",
            "vld1.32 {{d24-d27}}, [{bias}]!",
            "vcvt.f32.s32 q0, q0", "vcvt.f32.s32 q1, q1",
            "vmul.f32 q8, q8, d4[1]", "vmul.f32 q9, q9, d4[1]",
            "vmul.f32 q10, q10, d4[0]", "vmul.f32 q11, q11, d4[0]",
            "vmul.f32 q0, q0, q8", "vmul.f32 q1, q1, q9",
            "vadd.f32 q10, q10, q12", "vadd.f32 q11, q11, q13",
            "vadd.f32 q0, q0, q10", "vadd.f32 q1, q1, q11",
            "subs {passes}, #1",
            "vst1.32 {{d0-d3}}, [{row}]!",
            "bne 2b",
            passes = inout(reg) passes([row.len(), scales.len(), totals.len(), bias.len()]) => _,
            row = inout(reg) row.as_mut_ptr() => _,
            scales = inout(reg) scales.as_ptr() => _,
            totals = inout(reg) totals.as_ptr() => _,
            bias = inout(reg) bias.as_ptr() => _,
            range = in(reg) range.as_ptr(),
        );
    }
}
