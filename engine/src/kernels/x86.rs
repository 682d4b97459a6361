use super::multiply::Product;
use bytemuck::{cast, pod_read_unaligned};
use core::arch::x86_64::*;

#[target_feature(enable = "avx2")]
pub(super) fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl")]
pub(super) fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2")]
pub(super) fn multiply_avx2(product: Product) {
    product.tile::<2, _>(
        [_mm256_setzero_si256(); 2],
        |sums, weights, inputs| {
            let weights: [[__m256i; 2]; 4] = pod_read_unaligned(bytemuck::bytes_of(weights));
            let quads: [i32; 4] = cast(*inputs);
            let add_half = |half: usize| {
                let pairs = |quad: usize| {
                    _mm256_maddubs_epi16(_mm256_set1_epi32(quads[quad]), weights[quad][half])
                };
                // `MAX_LANE_SUM` keeps these 16-bit sums exact.
                let lanes = _mm256_add_epi16(
                    _mm256_add_epi16(pairs(0), pairs(1)),
                    _mm256_add_epi16(pairs(2), pairs(3)),
                );
                _mm256_add_epi32(sums[half], _mm256_madd_epi16(lanes, _mm256_set1_epi16(1)))
            };
            [add_half(0), add_half(1)]
        },
        cast,
    );
}

#[target_feature(enable = "avx512f,avx512vnni")]
pub(super) fn multiply_vnni(product: Product) {
    // A sum for each quad, since the instruction takes four cycles to give its result.
    product.tile::<4, _>(
        [_mm512_setzero_si512(); 4],
        |sums, weights, inputs| {
            let weights: [__m512i; 4] = pod_read_unaligned(bytemuck::bytes_of(weights));
            let quads: [i32; 4] = cast(*inputs);
            let add = |quad: usize| {
                _mm512_dpbusd_epi32(sums[quad], _mm512_set1_epi32(quads[quad]), weights[quad])
            };
            [add(0), add(1), add(2), add(3)]
        },
        |[a, b, c, d]| cast(_mm512_add_epi32(_mm512_add_epi32(a, b), _mm512_add_epi32(c, d))),
    );
}
