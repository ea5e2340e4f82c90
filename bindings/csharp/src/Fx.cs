using System;
using System.Globalization;

namespace Phalanx
{
    /// <summary>A number with 16 integer and 16 fraction bits, from -32,768 to just under 32,768. It saturates, and is the same on every machine.</summary>
    /// <remarks>The operators repeat the engine's, since a native call would cost more than they do.</remarks>
    public readonly struct Fx : IEquatable<Fx>, IComparable<Fx>
    {
        private const int Steps = 1 << 16;

        private Fx(long bits) => Bits = (int)Math.Clamp(bits, int.MinValue, int.MaxValue);

        /// <summary>The number times 65,536.</summary>
        public int Bits { get; }
        /// <summary>1</summary>
        public static Fx One => new Fx(Steps);
        /// <summary>0.5</summary>
        public static Fx Half => new Fx(Steps / 2);

        /// <summary>The number <paramref name="bits"/> / 65,536.</summary>
        public static Fx FromBits(int bits) => new Fx(bits);
        /// <summary>The nearest value, for making a command from input. NaN gives 0.</summary>
        public static Fx FromDouble(double value) => new Fx(Native.phx_fx_from_double(value));
        /// <summary>A fraction, rounded towards zero. Dividing by zero gives the highest value, the lowest or 0.</summary>
        public static Fx Ratio(int numerator, int denominator) =>
            new Fx(denominator == 0 ? (long)numerator << 32 : ((long)numerator << 16) / denominator);
        /// <summary>The square root, rounded down, or 0 for a negative number.</summary>
        public static Fx Sqrt(Fx value) => new Fx(Native.phx_fx_sqrt(value.Bits));
        /// <summary>The length of a vector.</summary>
        public static Fx Length(Fx x, Fx y) => new Fx(Native.phx_fx_length(x.Bits, y.Bits));
        /// <summary>The sine of an angle in 65,536ths of a circle.</summary>
        public static Fx Sin(ushort angle) => new Fx(Native.phx_fx_sin(angle));
        /// <summary>The cosine of an angle in 65,536ths of a circle.</summary>
        public static Fx Cos(ushort angle) => new Fx(Native.phx_fx_cos(angle));
        /// <summary>The angle of a vector, in 65,536ths of a circle.</summary>
        public static ushort Angle(Fx x, Fx y) => Native.phx_fx_angle(x.Bits, y.Bits);

        /// <summary>The highest whole number that is not above this one.</summary>
        public int Floor() => Bits >> 16;

#pragma warning disable CS1591 // These need no words.
        public static implicit operator Fx(int value) => new Fx((long)value << 16);
        public static explicit operator float(Fx value) => value.Bits / (float)Steps;
        public static Fx operator +(Fx a, Fx b) => new Fx((long)a.Bits + b.Bits);
        public static Fx operator -(Fx a, Fx b) => new Fx((long)a.Bits - b.Bits);
        public static Fx operator -(Fx a) => new Fx(-(long)a.Bits);
        public static Fx operator *(Fx a, Fx b) => new Fx((long)a.Bits * b.Bits / Steps);
        public static Fx operator /(Fx a, Fx b) => Ratio(a.Bits, b.Bits);
        public static bool operator ==(Fx a, Fx b) => a.Bits == b.Bits;
        public static bool operator !=(Fx a, Fx b) => a.Bits != b.Bits;
        public static bool operator <(Fx a, Fx b) => a.Bits < b.Bits;
        public static bool operator >(Fx a, Fx b) => a.Bits > b.Bits;
        public static bool operator <=(Fx a, Fx b) => a.Bits <= b.Bits;
        public static bool operator >=(Fx a, Fx b) => a.Bits >= b.Bits;
        public bool Equals(Fx other) => Bits == other.Bits;
        public override bool Equals(object obj) => obj is Fx other && Equals(other);
        public override int GetHashCode() => Bits;
        public int CompareTo(Fx other) => Bits.CompareTo(other.Bits);
        public override string ToString() => (Bits / (double)Steps).ToString("0.#####", CultureInfo.InvariantCulture);
#pragma warning restore CS1591
    }

    /// <summary>The SplitMix64 generator, for a simulation's state. Keep it in a field that is not readonly. It is not fit for secrets.</summary>
    public struct Rng
    {
        private ulong state;

        /// <summary>A generator from any seed.</summary>
        public Rng(ulong seed) => state = seed;

        /// <summary>One of many unrelated generators from one seed.</summary>
        public static Rng Stream(ulong seed, ulong stream) => new Rng(Native.phx_rng_stream(seed, stream));

        /// <summary>The next 64 bits.</summary>
        public ulong Next() => Native.phx_rng_next(ref state);
        /// <summary>A number from 0 to <paramref name="bound"/> - 1, or 0 if that is not positive.</summary>
        public int Below(int bound) => (int)Native.phx_rng_below(ref state, (uint)Math.Max(bound, 0));
        /// <summary>A number between these two, both included.</summary>
        public int Between(int low, int high) => Native.phx_rng_between(ref state, low, high);
    }
}
