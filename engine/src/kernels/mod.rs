//! The inner loops, and the choice of instructions to run them with.
//!
//! Every kernel gives the same bits: the integer loops are exact, and the float loops in
//! [`float`] fix their order of operations, so wider vectors change nothing but the time.
#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(all(target_arch = "arm", target_os = "linux"))]
mod armv7;
pub mod float;
mod multiply;
mod rows;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use multiply::{GROUP, MAX_INPUT, MAX_LANE_SUM, weight_index};
pub(crate) use rows::Taps;

/// A set of instructions that this CPU is known to have.
///
/// [`Kernel::available`] is the only source of the tuned ones; every `unsafe` call relies on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(target_arch = "aarch64")]
    NeonDot,
    #[cfg(all(target_arch = "arm", target_os = "linux"))]
    Neon32,
}

/// Whether the CPU has all the features: asked of it with `std`, else known from the build.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! has {
    ($detect:ident: $($feature:tt),*) => {{
        #[cfg(feature = "std")]
        let found = $(std::arch::$detect!($feature))&&*;
        #[cfg(not(feature = "std"))]
        let found = cfg!(all($(target_feature = $feature),*));
        found
    }};
}

/// 32-bit NEON has a loop of its own wherever the other kernels rely on [`Kernel::vectorized`].
macro_rules! return_if_neon32 {
    ($kernel:ident, $call:expr) => {
        #[cfg(all(target_arch = "arm", target_os = "linux"))]
        if $kernel.0 == Instructions::Neon32 {
            // SAFETY: see `Kernel`.
            return unsafe { $call };
        }
    };
}

impl Kernel {
    /// Plain Rust, for any CPU.
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// The kernels that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Instructions::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, has!(is_x86_feature_detected: "avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Avx512Vnni,
                has!(is_x86_feature_detected: "avx512f", "avx512bw", "avx512vl", "avx512vnni"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Instructions::Neon, has!(is_aarch64_feature_detected: "neon")),
            #[cfg(target_arch = "aarch64")]
            (Instructions::NeonDot, has!(is_aarch64_feature_detected: "neon", "dotprod")),
            #[cfg(all(target_arch = "arm", target_os = "linux"))]
            (Instructions::Neon32, armv7::has_neon()),
        ]
        .into_iter()
        .filter_map(|(instructions, present)| present.then_some(Self(instructions)))
    }

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// A short name, such as `avx2`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512Vnni => "avx512-vnni",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => "neon",
            #[cfg(target_arch = "aarch64")]
            Instructions::NeonDot => "neon-dotprod",
            #[cfg(all(target_arch = "arm", target_os = "linux"))]
            Instructions::Neon32 => "neon-armv7",
        }
    }

    /// Compiles `work` for this kernel's vectors. Mark it, and all it calls, `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorized<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: see `Kernel`.
            Instructions::Avx2 => unsafe { x86::with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: see `Kernel`.
            Instructions::Avx512Vnni => unsafe { x86::with_avx512(work) },
            _ => work(),
        }
    }

    /// Raises each of `maxima` to its filter's sum over every window that starts in
    /// `ids[..ids.len() + 1 - taps.width]`.
    pub(crate) fn raise_maxima(self, taps: Taps, ids: &[u16], maxima: &mut [i16]) {
        return_if_neon32!(self, armv7::raise_maxima(taps, ids, maxima));
        self.vectorized(
            #[inline(always)]
            || rows::raise_maxima(taps, ids, maxima),
        );
    }

    /// See [`float::activate`]; call it inside [`Kernel::vectorized`], like the next two.
    #[inline(always)]
    pub(crate) fn activate(self, sums: &[i16], affine: [&[f32]; 2], features: &mut [f32]) {
        return_if_neon32!(self, armv7::float::activate(sums, affine, features));
        float::activate(sums, affine, features);
    }

    /// See [`float::quantize`].
    #[inline(always)]
    pub(crate) fn quantize(self, values: &[f32], levels: &mut [u8]) -> [f32; 2] {
        return_if_neon32!(self, armv7::float::quantize(values, levels));
        float::quantize(values, levels)
    }

    /// See [`float::restore`].
    #[inline(always)]
    pub(crate) fn restore(self, row: &mut [f32], affine: [&[f32]; 3], range: [f32; 2]) {
        return_if_neon32!(self, armv7::float::restore(row, affine, range));
        float::restore(row, affine, range);
    }

    /// `sums` [rows, outputs] = `inputs` [rows, width] × `weights`, laid out by [`weight_index`].
    pub(crate) fn multiply(self, weights: &[i8], width: usize, inputs: &[u8], sums: &mut [i32]) {
        let product = multiply::Product { weights, width, inputs, sums };
        match self.0 {
            Instructions::Portable => multiply::portable(product),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: see `Kernel`.
            Instructions::Avx2 => unsafe { x86::multiply_avx2(product) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: see `Kernel`.
            Instructions::Avx512Vnni => unsafe { x86::multiply_vnni(product) },
            #[cfg(target_arch = "aarch64")]
            // SAFETY: see `Kernel`.
            Instructions::Neon => unsafe { aarch64::multiply_neon(product) },
            #[cfg(target_arch = "aarch64")]
            // SAFETY: see `Kernel`.
            Instructions::NeonDot => unsafe { aarch64::multiply_dot(product) },
            #[cfg(all(target_arch = "arm", target_os = "linux"))]
            // SAFETY: see `Kernel`.
            Instructions::Neon32 => unsafe { armv7::multiply(product) },
        }
    }
}
