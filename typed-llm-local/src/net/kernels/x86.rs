//! AVX-512 VNNI and AVX2. Calling them is the only way to use either under default compiler flags.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::array;

use bytemuck::cast;

use super::{CacheTile, Kernels, Lanes, Quantized, WIDTH, WeightTile};

pub fn supported() -> impl Iterator<Item = Kernels> {
    let avx512 = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
    let avx2 = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c");
    let avx512 = avx512.then_some(Kernels {
        // SAFETY: the function's features were detected above.
        multiply: |band, vectors, sums| unsafe { multiply_512(band, vectors, sums) },
        // SAFETY: as above.
        blend_keys: |tile, weights, sums| unsafe { blend_512(tile, weights, sums) },
        // SAFETY: as above.
        blend_values: |tile, weights, sums| unsafe { blend_512(tile, weights, sums) },
        cheap_tokens: 16,
    });
    let avx2 = avx2.then_some(Kernels {
        // SAFETY: the function's features were detected above.
        multiply: |band, vectors, sums| unsafe { multiply_256(band, vectors, sums) },
        // SAFETY: as above.
        blend_keys: |tile, weights, sums| unsafe { blend_256(tile, weights, sums) },
        // SAFETY: as above.
        blend_values: |tile, weights, sums| unsafe { blend_256(tile, weights, sums) },
        cheap_tokens: 6,
    });
    avx512.into_iter().chain(avx2)
}

/// Asks for the tile that is a few ahead, so that reading memory overlaps with arithmetic.
#[inline]
#[target_feature(enable = "sse")]
fn prefetch_after<T>(tile: &T) {
    let ahead = std::ptr::from_ref(tile).cast::<i8>().wrapping_add(8192);
    for line in 0..size_of::<T>() / 64 {
        #[allow(unused_unsafe, reason = "the oldest supported Rust calls a prefetch unsafe")]
        // SAFETY: a prefetch is a hint, which never faults on any address.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(line * 64));
        }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn multiply_512(band: &[WeightTile], vectors: &[Quantized], sums: &mut [Lanes]) {
    // Every tile reads and writes these, which is slow unless they are aligned. Asking glibc for
    // aligned blocks this often leaves its heap in splinters, hundreds of megabytes of them.
    let mut room = vec![0f32; (sums.len() + 1) * WIDTH];
    let totals = &mut bytemuck::pod_align_to_mut::<_, [__m512; 2]>(&mut room).1[..sums.len()];
    bytemuck::cast_slice_mut(totals).copy_from_slice(sums);
    for (tile, vectors) in band.iter().zip(vectors.chunks_exact(sums.len())) {
        prefetch_after(tile);
        let scales: [__m256i; 2] = cast(tile.scales);
        let scales = [_mm512_cvtph_ps(scales[0]), _mm512_cvtph_ps(scales[1])];
        let mut weights: [__m512i; 16] = cast(tile.values);
        for weight in &mut weights {
            *weight = _mm512_xor_si512(*weight, _mm512_set1_epi8(i8::MIN));
        }
        let (vector_fours, last_vectors) = vectors.as_chunks::<4>();
        let (total_fours, last_totals) = totals.as_chunks_mut::<4>();
        for (vectors, totals) in vector_fours.iter().zip(total_fours) {
            multiply_tile_512(&weights, scales, vectors, totals);
        }
        for (vector, total) in last_vectors.iter().zip(last_totals) {
            multiply_tile_512(&weights, scales, array::from_ref(vector), array::from_mut(total));
        }
    }
    sums.copy_from_slice(bytemuck::cast_slice(totals));
}

#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn multiply_tile_512<const TOKENS: usize>(
    weights: &[__m512i; 16],
    scales: [__m512; 2],
    vectors: &[Quantized; TOKENS],
    totals: &mut [[__m512; 2]; TOKENS],
) {
    let mut dots = [[_mm512_setzero_si512(); 2]; TOKENS];
    for token in 0..TOKENS {
        dots[token] = [_mm512_set1_epi32(vectors[token].offset); 2];
    }
    for group in 0..8 {
        for token in 0..TOKENS {
            let four = _mm512_set1_epi32(vectors[token].fours[group]);
            for half in 0..2 {
                dots[token][half] =
                    _mm512_dpbusd_epi32(dots[token][half], weights[group * 2 + half], four);
            }
        }
    }
    for token in 0..TOKENS {
        for half in 0..2 {
            let scale = _mm512_mul_ps(scales[half], _mm512_set1_ps(vectors[token].scale));
            let dot = _mm512_cvtepi32_ps(dots[token][half]);
            totals[token][half] = _mm512_fmadd_ps(dot, scale, totals[token][half]);
        }
    }
}

#[target_feature(enable = "avx512f")]
fn blend_512(tile: &impl CacheTile, weights: &[Lanes], sums: &mut [Lanes]) {
    prefetch_after(tile);
    let mut done = 0;
    while done < sums.len() {
        let (weights, sums) = (&weights[done..], &mut sums[done..]);
        done += match sums.len() {
            8.. => blend_some_512::<8>(tile, weights, sums),
            4.. => blend_some_512::<4>(tile, weights, sums),
            3 => blend_some_512::<3>(tile, weights, sums),
            2 => blend_some_512::<2>(tile, weights, sums),
            _ => blend_some_512::<1>(tile, weights, sums),
        };
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn blend_some_512<const TOKENS: usize>(
    tile: &impl CacheTile,
    weights: &[Lanes],
    sums: &mut [Lanes],
) -> usize {
    let (weights, sums) = (&weights[..TOKENS], &mut sums[..TOKENS]);
    let mut totals: [[__m512; 2]; TOKENS] = array::from_fn(|token| cast(sums[token]));
    for row in 0..WIDTH {
        let [low, high]: [__m512; 2] = cast(tile.row(row));
        for (total, weights) in totals.iter_mut().zip(weights) {
            let weight = _mm512_set1_ps(weights[row]);
            *total =
                [_mm512_fmadd_ps(low, weight, total[0]), _mm512_fmadd_ps(high, weight, total[1])];
        }
    }
    for (sums, total) in sums.iter_mut().zip(totals) {
        *sums = cast(total);
    }
    TOKENS
}

#[target_feature(enable = "avx2,fma,f16c")]
fn multiply_256(band: &[WeightTile], vectors: &[Quantized], sums: &mut [Lanes]) {
    for (tile, vectors) in band.iter().zip(vectors.chunks_exact(sums.len())) {
        prefetch_after(tile);
        let scales: [__m128i; 4] = cast(tile.scales);
        for (vector, sums) in vectors.iter().zip(&mut *sums) {
            let mut dots = [_mm256_setzero_si256(); 4];
            for (rows, four) in tile.values.iter().zip(vector.fours) {
                let four = _mm256_set1_epi32(four);
                for (dot, weights) in dots.iter_mut().zip(cast::<_, [__m256i; 4]>(*rows)) {
                    // One factor must be unsigned, so the weight's sign moves to the other.
                    let pairs = _mm256_maddubs_epi16(
                        _mm256_abs_epi8(weights),
                        _mm256_sign_epi8(four, weights),
                    );
                    *dot = _mm256_add_epi32(*dot, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
            let mut total: [__m256; 4] = cast(*sums);
            for quarter in 0..4 {
                let scale =
                    _mm256_mul_ps(_mm256_cvtph_ps(scales[quarter]), _mm256_set1_ps(vector.scale));
                total[quarter] =
                    _mm256_fmadd_ps(_mm256_cvtepi32_ps(dots[quarter]), scale, total[quarter]);
            }
            *sums = cast(total);
        }
    }
}

#[target_feature(enable = "avx2,fma")]
fn blend_256(tile: &impl CacheTile, weights: &[Lanes], sums: &mut [Lanes]) {
    prefetch_after(tile);
    let (weight_pairs, last_weights) = weights[..sums.len()].as_chunks::<2>();
    let (sum_pairs, last_sums) = sums.as_chunks_mut::<2>();
    for (weights, sums) in weight_pairs.iter().zip(sum_pairs) {
        blend_some_256(tile, weights, sums);
    }
    for (weights, sums) in last_weights.iter().zip(last_sums) {
        blend_some_256(tile, array::from_ref(weights), array::from_mut(sums));
    }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn blend_some_256<const TOKENS: usize>(
    tile: &impl CacheTile,
    weights: &[Lanes; TOKENS],
    sums: &mut [Lanes; TOKENS],
) {
    let mut totals: [[__m256; 4]; TOKENS] = sums.map(cast);
    for row in 0..WIDTH {
        let values: [__m256; 4] = cast(tile.row(row));
        for (total, weights) in totals.iter_mut().zip(weights) {
            let weight = _mm256_set1_ps(weights[row]);
            for (total, values) in total.iter_mut().zip(values) {
                *total = _mm256_fmadd_ps(values, weight, *total);
            }
        }
    }
    *sums = totals.map(cast);
}
