using System;
using System.Numerics;
using static Phalanx.Interop;

namespace Phalanx
{
    /// <summary>A match of a simulation of your own. A <see cref="Game{T}"/> makes one.</summary>
    public sealed unsafe class Match<T> : Match where T : class, ISimulation
    {
        private byte[] eventData = Array.Empty<byte>();
        private Vector3[] positions = Array.Empty<Vector3>();

        internal Match(MatchHandle handle) : base(handle) { }

        /// <summary>
        /// The simulation in the state to draw, or null until the match is loaded. Read it again after each update. Whatever you
        /// change in its arrays is undone before the next turn.
        /// </summary>
        public T Shown
        {
            get
            {
                IntPtr simulation;
                return KeepAlive(Check(Native.phx_match_simulation(Handle, &simulation)) ? (T)Callbacks.Find(simulation) : null);
            }
        }

        /// <summary>Gives a command of up to 1,000,000 bytes. It comes back to every player's simulation in a coming turn.</summary>
        /// <returns>False if the match takes no commands now, as in its last turns, or if the turn is full.</returns>
        public bool Submit(ReadOnlySpan<byte> command)
        {
            fixed (byte* data = command)
                return IsTaken(Native.phx_match_submit(Handle, data, (nuint)command.Length));
        }

        /// <summary>Where to draw each row of the arrays that have a <see cref="Role"/>. The next call overwrites it.</summary>
        public ReadOnlySpan<Vector3> ReadPositions()
        {
            var shown = new PhxPositions { Size = sizeof(PhxPositions) };
            Check(Native.phx_match_positions(Handle, &shown));
            Copy(shown.Positions, shown.Count, ref positions);
            return KeepAlive(positions).AsSpan(0, shown.Count);
        }

        /// <summary>Takes the next event of the last update, if there is one. The next call overwrites its data.</summary>
        public bool NextEvent(out GameEvent next)
        {
            var raw = new PhxEvent { Size = sizeof(PhxEvent) };
            bool isFound = Check(Native.phx_match_next_event(Handle, &raw));
            Copy(raw.Data, (int)raw.DataSize, ref eventData);
            next = new GameEvent(raw, eventData.AsMemory(0, (int)raw.DataSize));
            return KeepAlive(isFound);
        }
    }

    /// <summary>What a simulation has passed to <see cref="Turn.Emit"/>.</summary>
    public readonly struct GameEvent
    {
        private readonly ReadOnlyMemory<byte> data;

        internal GameEvent(in PhxEvent raw, ReadOnlyMemory<byte> data) =>
            (Kind, Certainty, Id, Turn, this.data) = (raw.Kind, raw.Certainty, raw.Id, raw.Turn, data);

        /// <summary>The kind that it was given.</summary>
        public int Kind { get; }
        /// <summary>How sure it is.</summary>
        public Certainty Certainty { get; }
        /// <summary>Whether the game hears of it for the first time. Play a sound for these alone.</summary>
        public bool IsNew => Certainty <= Certainty.Predicted;
        /// <summary>Names a predicted event until its verdict comes.</summary>
        public ulong Id { get; }
        /// <summary>The turn in which it happened.</summary>
        public int Turn { get; }
        /// <summary>The bytes that it was given.</summary>
        public ReadOnlySpan<byte> Data => data.Span;
    }
}
