using System;
using System.Collections.Generic;

namespace Phalanx
{
    /// <summary>What is fixed for a match of the RTS: the ground, and the types of unit.</summary>
    public sealed class Map
    {
        private readonly Ground[] cells;

        internal Map(PhxMap sizes, Ground[] cells, IReadOnlyList<UnitType> types) =>
            (Width, Height, ResourceCount, this.cells, Types) = (sizes.Width, sizes.Height, sizes.ResourceCount, cells, types);

        /// <summary>The cells in a row.</summary>
        public int Width { get; }
        /// <summary>The rows.</summary>
        public int Height { get; }
        /// <summary>Each cell's ground, row by row.</summary>
        public ReadOnlySpan<Ground> Cells => cells;
        /// <summary>The types of unit, building and deposit.</summary>
        public IReadOnlyList<UnitType> Types { get; }
        /// <summary>The resources in the rules.</summary>
        public int ResourceCount { get; }
    }

    /// <summary>The ground of one cell.</summary>
    public readonly struct Ground
    {
#pragma warning disable CS0649 // The library writes it.
        private readonly byte bits;
#pragma warning restore CS0649

        /// <summary>Whether only what flies can cross it.</summary>
        public bool IsBlocked => (bits & 1) != 0;
        /// <summary>Whether it is water.</summary>
        public bool IsWater => (bits & 2) != 0;
        /// <summary>Whether it hides what is behind it.</summary>
        public bool BlocksSight => (bits & 4) != 0;
        /// <summary>Its height, from 0 to 15.</summary>
        public int Height => bits >> 4;
    }

    /// <summary>What a renderer needs of a type. <see cref="RtsMatch.GetRulesJson"/> has all the rest.</summary>
    public sealed class UnitType
    {
        internal UnitType(PhxType type) => (Name, Traits, Radius, Hp) = (Interop.Text(type.Name), type.Flags, type.Radius, type.Hp);

        /// <summary>Its name in the rules.</summary>
        public string Name { get; }
        /// <summary>What is special about it.</summary>
        public Traits Traits { get; }
        /// <summary>The radius of a unit, or half the side of a building or a deposit, in cells.</summary>
        public float Radius { get; }
        /// <summary>Its full hit points, before any research.</summary>
        public int Hp { get; }
    }
}
