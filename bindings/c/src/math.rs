//! Fixed-point numbers and random numbers that are the same on every machine. Callbacks may use them.

use phalanx::engine::{
    Rng,
    math::{Angle, Fx, Vec2},
};

/// A number with 16 integer and 16 fraction bits, from -32,768 to just under 32,768. Its functions saturate.
pub type PhxFx = i32;

/// The PhxFx that is 1.
pub const PHX_FX_ONE: PhxFx = 65536;
const _: () = assert!(PHX_FX_ONE == Fx::ONE.to_bits());

/// The whole state of a SplitMix64 generator. Any seed will do. Save it as a PHX_U64. It is not fit for secrets.
pub type PhxRng = u64;

/// a + b
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_add(a: PhxFx, b: PhxFx) -> PhxFx {
    (Fx::from_bits(a) + Fx::from_bits(b)).to_bits()
}

/// a - b
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_sub(a: PhxFx, b: PhxFx) -> PhxFx {
    (Fx::from_bits(a) - Fx::from_bits(b)).to_bits()
}

/// a times b, rounded towards zero.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_mul(a: PhxFx, b: PhxFx) -> PhxFx {
    (Fx::from_bits(a) * Fx::from_bits(b)).to_bits()
}

/// a / b, rounded towards zero, for two PhxFx or two whole numbers. Dividing by zero gives the highest value, the lowest or 0.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_div(a: i32, b: i32) -> PhxFx {
    Fx::ratio(a, b).to_bits()
}

/// The square root, rounded down, or 0 for a negative number.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_sqrt(value: PhxFx) -> PhxFx {
    Fx::from_bits(value).sqrt().to_bits()
}

/// The length of the vector (x, y).
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_length(x: PhxFx, y: PhxFx) -> PhxFx {
    Vec2::from_bits(x, y).length().to_bits()
}

/// The sine of an angle in 65,536ths of a circle.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_sin(angle: u16) -> PhxFx {
    Angle(angle).sin().to_bits()
}

/// The cosine of an angle in 65,536ths of a circle.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_cos(angle: u16) -> PhxFx {
    Angle(angle).cos().to_bits()
}

/// The angle of the vector (x, y), in 65,536ths of a circle.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_angle(x: PhxFx, y: PhxFx) -> u16 {
    Angle::of(Vec2::from_bits(x, y)).0
}

/// The nearest PhxFx, for making a command from input. NaN gives 0.
#[unsafe(no_mangle)]
pub extern "C" fn phx_fx_from_double(value: f64) -> PhxFx {
    Fx::from_f64(value).to_bits()
}

/// One of many unrelated generators from one seed.
#[unsafe(no_mangle)]
pub extern "C" fn phx_rng_stream(seed: u64, stream: u64) -> PhxRng {
    Rng::stream(seed, stream).to_bits()
}

/// `state` must be null or writable.
unsafe fn draw<T: Default>(state: *mut PhxRng, draw: impl FnOnce(&mut Rng) -> T) -> T {
    if state.is_null() {
        crate::own::fail_callback(crate::error::Error::argument("`rng` is null"));
        return T::default();
    }
    // SAFETY: it is not null, so the caller vouches for it. It may be in a packed struct.
    unsafe {
        let mut rng = Rng::new(state.read_unaligned());
        let number = draw(&mut rng);
        state.write_unaligned(rng.to_bits());
        number
    }
}

/// The next 64 bits. Like the two below, it returns 0 for a null `rng`, and then fails the callback that it is in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rng_next(rng: *mut PhxRng) -> u64 {
    // SAFETY: the caller passes a generator or null.
    unsafe { draw(rng, Rng::next_u64) }
}

/// A number from 0 to `bound` - 1, or 0 if `bound` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rng_below(rng: *mut PhxRng, bound: u32) -> u32 {
    // SAFETY: the caller passes a generator or null.
    unsafe { draw(rng, |rng| rng.below(bound)) }
}

/// A number from `low` to `high`, both included, or `low` if `high` is lower.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rng_between(rng: *mut PhxRng, low: i32, high: i32) -> i32 {
    // SAFETY: the caller passes a generator or null.
    unsafe { draw(rng, |rng| rng.between(low, high)) }
}
