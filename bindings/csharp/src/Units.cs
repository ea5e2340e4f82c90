using System;
using System.Numerics;

namespace Phalanx
{
    /// <summary>The units, buildings and deposits that the viewer sees. Each span has a row for each, and rows change from turn to turn.</summary>
    /// <remarks>The spans are of managed copies, so none can outlive its memory.</remarks>
    public sealed class Units
    {
        /// <summary>The owner of deposits.</summary>
        public const byte Neutral = 254;

        private uint[] ids = Array.Empty<uint>();
        private Vector2[] positions = Array.Empty<Vector2>(), facings = Array.Empty<Vector2>();
        private int[] hp = Array.Empty<int>();
        private byte[] owners = Array.Empty<byte>(), types = Array.Empty<byte>();
        private UnitState[] states = Array.Empty<UnitState>();

        internal Units() { }

        /// <summary>The number of rows.</summary>
        public int Count { get; private set; }
        /// <summary>It changes whenever anything but the positions may have.</summary>
        public ulong Version { get; private set; }
        /// <summary>The ids, which orders and events use.</summary>
        public ReadOnlySpan<uint> Ids => ids.AsSpan(0, Count);
        /// <summary>The centres in cells, smoothed between turns and through rollbacks.</summary>
        public ReadOnlySpan<Vector2> Positions => positions.AsSpan(0, Count);
        /// <summary>The direction in which each was last seen to move, with length 1.</summary>
        public ReadOnlySpan<Vector2> Facings => facings.AsSpan(0, Count);
        /// <summary>The hit points, or the amount left in a deposit.</summary>
        public ReadOnlySpan<int> Hp => hp.AsSpan(0, Count);
        /// <summary>The owners' seats. Creeps come after the last seat, and deposits have <see cref="Neutral"/>.</summary>
        public ReadOnlySpan<byte> Owners => owners.AsSpan(0, Count);
        /// <summary>The indices in <see cref="Map.Types"/>.</summary>
        public ReadOnlySpan<byte> Types => types.AsSpan(0, Count);
        /// <summary>What is special about each.</summary>
        public ReadOnlySpan<UnitState> States => states.AsSpan(0, Count);

        internal void CopyFrom(in PhxUnits shown)
        {
            Interop.Copy(shown.Positions, shown.Count, ref positions);
            if (shown.Version == Version)
                return;
            Interop.Copy(shown.Ids, shown.Count, ref ids);
            Interop.Copy(shown.Facings, shown.Count, ref facings);
            Interop.Copy(shown.Hp, shown.Count, ref hp);
            Interop.Copy(shown.Owners, shown.Count, ref owners);
            Interop.Copy(shown.Types, shown.Count, ref types);
            Interop.Copy(shown.Flags, shown.Count, ref states);
            (Count, Version) = (shown.Count, shown.Version);
        }
    }

    /// <summary>Something that happened in a turn of the RTS, and that the viewer may know of.</summary>
    public readonly struct RtsEvent
    {
        private readonly PhxEvent raw;

        internal RtsEvent(in PhxEvent raw) => (this.raw, Text) = (raw, Interop.Text(raw.Text));

        /// <summary>What happened.</summary>
        public EventKind Kind => (EventKind)raw.Kind;
        /// <summary>How sure it is.</summary>
        public Certainty Certainty => raw.Certainty;
        /// <summary>Whether the game hears of it for the first time. Play a sound for these alone.</summary>
        public bool IsNew => Certainty <= Certainty.Predicted;
        /// <summary>Names a predicted event until its verdict comes.</summary>
        public ulong Id => raw.Id;
        /// <summary>The turn in which it happened.</summary>
        public int Turn => raw.Turn;
        /// <summary>The id of the unit that it is about, if that is seen.</summary>
        public uint? Unit => raw.Unit == uint.MaxValue ? (uint?)null : raw.Unit;
        /// <summary>The id of the second unit in it, if that is seen.</summary>
        public uint? Other => raw.Other == uint.MaxValue ? (uint?)null : raw.Other;
        /// <summary>The player that it is about, or the unit's owner.</summary>
        public int? Player => Interop.Optional(raw.Player);
        /// <summary>The unit's index in <see cref="Map.Types"/>.</summary>
        public int? UnitType => Interop.Optional(raw.UnitType);
        /// <summary>Where it happened, in cells.</summary>
        public Vector2? Position => float.IsNaN(raw.X) ? (Vector2?)null : new Vector2(raw.X, raw.Y);
        /// <summary>The index in the rules of a resource, some research, an ability or a status.</summary>
        public int Index => raw.Index;
        /// <summary>An amount of damage or of a resource.</summary>
        public uint Amount => raw.Amount;
        /// <summary>A reason or a message, or "".</summary>
        public string Text { get; }
    }

    /// <summary>A player's stock and supply.</summary>
    public readonly unsafe struct Economy
    {
        private readonly PhxPlayer raw;

        internal Economy(PhxPlayer raw) => this.raw = raw;

        /// <summary>Their team, counted from 0.</summary>
        public int Team => raw.Team;
        /// <summary>Whether they have lost or resigned.</summary>
        public bool Defeated => raw.Defeated != 0;
        /// <summary>The supply that their units take.</summary>
        public int SupplyUsed => raw.SupplyUsed;
        /// <summary>The supply that they may use.</summary>
        public int SupplyLimit => raw.SupplyLimit;

        /// <summary>Their amount of the resource with this index in the rules.</summary>
        public uint Stock(int resource) => (uint)resource < PhxPlayer.MaxResources
            ? raw.Stock[resource] : throw new ArgumentOutOfRangeException(nameof(resource));
    }
}
