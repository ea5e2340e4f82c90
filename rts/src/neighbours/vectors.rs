//! Picks the vector instructions at run time.

/// Runs an expression with the best instructions of a `Level`. On x86 it leaves out SSE2 and AVX-512, which
/// `fearless_simd::dispatch!` would add: each is one more copy to compile, and neither speeds up eight lanes of 32 bits.
macro_rules! with_vectors {
    ($level:expr, $simd:ident => $work:expr) => {{
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let result = match ($level.as_avx2(), $level.as_sse4_2(), fearless_simd::Fallback::new()) {
            (Some($simd), ..) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            (_, Some($simd), _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            (.., $simd) => $work,
        };
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let result = fearless_simd::dispatch!($level, $simd => $work);
        result
    }};
}

pub(crate) use with_vectors;
