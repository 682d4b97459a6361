//! NEON for 32-bit ARM. Stable Rust has neither its intrinsics nor its detection, so the loops are
//! assembly.

/// `asm!` with NEON turned on, and free to use every vector register but q4 to q7.
///
/// They are named as `d` registers: in a build without NEON, LLVM ignores a clobbered `q`.
macro_rules! neon {
    ($($code_and_operands:tt)*) => {
        core::arch::asm!(
            ".fpu neon",
            $($code_and_operands)*
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            out("d16") _, out("d17") _, out("d18") _, out("d19") _,
            out("d20") _, out("d21") _, out("d22") _, out("d23") _,
            out("d24") _, out("d25") _, out("d26") _, out("d27") _,
            out("d28") _, out("d29") _, out("d30") _, out("d31") _,
            options(nostack),
        )
    };
}

pub(super) mod float;

use super::multiply::{GROUP, Product};
use super::rows::Taps;
use crate::bundle::{LANES, MAX_WIDTH};

/// Asks Linux, since some ARMv7 chips lack NEON and an instruction to ask the CPU is privileged.
#[cfg(feature = "std")]
pub(super) fn has_neon() -> bool {
    use core::ffi::c_ulong;
    const AT_HWCAP: c_ulong = 16;
    const HWCAP_NEON: c_ulong = 1 << 12;
    unsafe extern "C" {
        safe fn getauxval(key: c_ulong) -> c_ulong;
    }
    getauxval(AT_HWCAP) & HWCAP_NEON != 0
}

#[cfg(not(feature = "std"))]
pub(super) fn has_neon() -> bool {
    false
}

/// # Safety
/// The CPU must have NEON.
pub(super) unsafe fn raise_maxima(taps: Taps, ids: &[u16], maxima: &mut [i16]) {
    let raise = match taps.width {
        1 => raise_width::<1>,
        2 => raise_width::<2>,
        3 => raise_width::<3>,
        4 => raise_width::<4>,
        _ => raise_width::<5>,
    };
    // SAFETY: the caller's promise.
    unsafe { raise(taps, ids, maxima) }
}

/// Reads each row from end to end, which the small prefetchers of these cores can follow.
unsafe fn raise_width<const WIDTH: usize>(taps: Taps, ids: &[u16], maxima: &mut [i16]) {
    assert!(maxima.len() == taps.filters && taps.filters >= LANES);
    for window in ids.array_windows::<WIDTH>() {
        let mut rows = [core::ptr::null(); MAX_WIDTH];
        for (tap, &id) in window.iter().enumerate() {
            rows[tap] = taps.row(id, tap).as_ptr();
        }
        // SAFETY: each pass takes `LANES` entries of `maxima` and of the first `WIDTH` rows, all of
        // which hold `taps.filters`; there is at least one pass.
        unsafe {
            neon!(
                "2:",
                "vld1.8 {{d0-d1}}, [{row0}]!",
                ".if {width} > 1", "vld1.8 {{d2-d3}}, [{row1}]!", ".endif",
                ".if {width} > 2", "vld1.8 {{d4-d5}}, [{row2}]!", ".endif",
                ".if {width} > 3", "vld1.8 {{d6-d7}}, [{row3}]!", ".endif",
                ".if {width} > 4", "vld1.8 {{d24-d25}}, [{row4}]!", ".endif",
                "vld1.16 {{d20-d23}}, [{maxima}]",
                ".if {width} == 1", "vmovl.s8 q8, d0", "vmovl.s8 q9, d1", ".endif",
                ".if {width} > 1", "vaddl.s8 q8, d0, d2", "vaddl.s8 q9, d1, d3", ".endif",
                ".if {width} > 2", "vaddw.s8 q8, q8, d4", "vaddw.s8 q9, q9, d5", ".endif",
                ".if {width} > 3", "vaddw.s8 q8, q8, d6", "vaddw.s8 q9, q9, d7", ".endif",
                ".if {width} > 4", "vaddw.s8 q8, q8, d24", "vaddw.s8 q9, q9, d25", ".endif",
                "vmax.s16 q10, q10, q8",
                "vmax.s16 q11, q11, q9",
                "subs {passes}, #1",
                "vst1.16 {{d20-d23}}, [{maxima}]!",
                "bne 2b",
                width = const WIDTH,
                row0 = inout(reg) rows[0] => _,
                row1 = inout(reg) rows[1] => _,
                row2 = inout(reg) rows[2] => _,
                row3 = inout(reg) rows[3] => _,
                row4 = inout(reg) rows[4] => _,
                maxima = inout(reg) maxima.as_mut_ptr() => _,
                passes = inout(reg) taps.filters / LANES => _,
            );
        }
    }
}

/// # Safety
/// The CPU must have NEON.
pub(super) unsafe fn multiply(Product { weights, width, inputs, sums }: Product) {
    const HALF: usize = LANES / 2;
    assert!(width >= GROUP);
    let outputs = weights.len() / width;
    for (block, weights) in weights.chunks_exact(width * LANES).enumerate() {
        for (row, inputs) in inputs.chunks_exact(width).enumerate() {
            let sums = &mut sums[row * outputs + block * LANES..][..LANES];
            // Sixteen vector registers hold the sums of only half a block.
            for (half, sums) in sums.as_chunks_mut::<HALF>().0.iter_mut().enumerate() {
                // SAFETY: each pass takes a group of `inputs`, and this half of each of the
                // group's four quads of `weights`; there is at least one pass.
                unsafe {
                    neon!(
                        "vmov.i32 q4, #0",
                        "vmov.i32 q5, #0",
                        "vmov.i32 q6, #0",
                        "vmov.i32 q7, #0",
                        "2:",
                        "vld4.32 {{d0[], d1[], d2[], d3[]}}, [{inputs}]!",
                        "vld1.8 {{d4-d7}}, [{weights}], {quad}",
                        "vld1.8 {{d24-d27}}, [{weights}], {quad}",
                        // `MAX_LANE_SUM` keeps these 16-bit sums exact.
                        "vmull.s8 q8, d4, d0",
                        "vmull.s8 q9, d5, d0",
                        "vmull.s8 q10, d6, d0",
                        "vmull.s8 q11, d7, d0",
                        "vld1.8 {{d28-d31}}, [{weights}], {quad}",
                        "vmlal.s8 q8, d24, d1",
                        "vmlal.s8 q9, d25, d1",
                        "vmlal.s8 q10, d26, d1",
                        "vmlal.s8 q11, d27, d1",
                        "vld1.8 {{d4-d7}}, [{weights}], {quad}",
                        "vmlal.s8 q8, d28, d2",
                        "vmlal.s8 q9, d29, d2",
                        "vmlal.s8 q10, d30, d2",
                        "vmlal.s8 q11, d31, d2",
                        "vmlal.s8 q8, d4, d3",
                        "vmlal.s8 q9, d5, d3",
                        "vmlal.s8 q10, d6, d3",
                        "vmlal.s8 q11, d7, d3",
                        "subs {passes}, #1",
                        "vpadal.s16 q4, q8",
                        "vpadal.s16 q5, q9",
                        "vpadal.s16 q6, q10",
                        "vpadal.s16 q7, q11",
                        "bne 2b",
                        "vpadd.i32 d0, d8, d9",
                        "vpadd.i32 d1, d10, d11",
                        "vpadd.i32 d2, d12, d13",
                        "vpadd.i32 d3, d14, d15",
                        "vst1.32 {{d0-d3}}, [{sums}]",
                        inputs = inout(reg) inputs.as_ptr() => _,
                        weights = inout(reg) weights[4 * HALF * half..].as_ptr() => _,
                        passes = inout(reg) width / GROUP => _,
                        quad = in(reg) 4 * LANES,
                        sums = in(reg) sums.as_mut_ptr(),
                        out("d8") _, out("d9") _, out("d10") _, out("d11") _,
                        out("d12") _, out("d13") _, out("d14") _, out("d15") _,
                    );
                }
            }
        }
    }
}
