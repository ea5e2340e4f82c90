using System;
using static Phalanx.Interop;

namespace Phalanx
{
    /// <summary>
    /// A simulation of your own. Given the same turns it must reach the same state on every machine, so use no floats, clocks,
    /// statics or order of a dictionary. If it is <see cref="IDisposable"/>, it is disposed of once its match is done with it.
    /// </summary>
    public interface ISimulation
    {
        /// <summary>Runs one turn.</summary>
        void Step(Turn turn);

        /// <summary>Writes every array. It runs after each turn.</summary>
        void Save(StateWriter state);

        /// <summary>Replaces all of the state. It can come from another player, so throw on one that a turn could not run on.</summary>
        void Load(StateReader state);
    }

    /// <summary>A simulation that can make up commands, for bots and for the sync test.</summary>
    public interface IBot
    {
        /// <summary>Gives one player's commands for a turn. It must not change the state.</summary>
        void Act(BotTurn turn, ref Rng rng);
    }

    /// <summary>What the first state is built from.</summary>
    public readonly unsafe ref struct Start
    {
        private readonly PhxStart raw;

        internal Start(PhxStart raw) => this.raw = raw;

        /// <summary>The revision of the game's behaviour. An old replay has an old one.</summary>
        public int Revision => raw.Revision;
        /// <summary>The seed for the game's <see cref="Rng"/>.</summary>
        public ulong Seed => raw.Seed;
        /// <summary>The number of seats.</summary>
        public int Players => raw.Players;
        /// <summary>Turns a second.</summary>
        public int Rate => raw.Rate;
        /// <summary>The host's <see cref="GameSetup.Data"/>.</summary>
        public ReadOnlySpan<byte> Data => Span<byte>(raw.Data, raw.DataSize);

        /// <summary>The team that a player chose, if any.</summary>
        public int? TeamOf(int seat) => Optional(Seat(seat).Team);

        /// <summary>A player's choice in the lobby. It can be anything, so check it.</summary>
        public ReadOnlySpan<byte> ChoiceOf(int seat) => Span<byte>(Seat(seat).Data, Seat(seat).DataSize);

        private PhxChoice Seat(int seat) => new ReadOnlySpan<PhxChoice>(raw.Choices, raw.Players)[seat];
    }

    /// <summary>A player's command. Any player can send any bytes, so check them.</summary>
    public readonly ref struct Command
    {
        internal Command(PhxCommand raw)
        {
            Player = raw.Player;
            Data = Span<byte>(raw.Data, raw.DataSize);
        }

        /// <summary>Who gave it.</summary>
        public int Player { get; }
        /// <summary>What they submitted.</summary>
        public ReadOnlySpan<byte> Data { get; }
    }

    /// <summary>All the input of one turn, and the place for its results.</summary>
    public readonly unsafe ref struct Turn
    {
        private readonly IntPtr call;
        private readonly PhxTurn raw;

        internal Turn(IntPtr call, PhxTurn raw)
        {
            this.call = call;
            this.raw = raw;
        }

        /// <summary>Which turn it is, counted from 0.</summary>
        public int Number => raw.Number;
        /// <summary>The seats that give up in this turn, for good.</summary>
        public SeatSet Resigned => new SeatSet(raw.Resigned);
        /// <summary>The seats whose players are gone from this turn on, and may return.</summary>
        public SeatSet Dropped => new SeatSet(raw.Dropped);
        /// <summary>The seats whose players are back. One that is also dropped is gone again.</summary>
        public SeatSet Returned => new SeatSet(raw.Returned);
        /// <summary>The seats that pause the match after this turn.</summary>
        public SeatSet Paused => new SeatSet(raw.Paused);
        /// <summary>The number of commands.</summary>
        public int CommandCount => (int)raw.CommandCount;

        /// <summary>One of the commands. They are ordered by seat, and within a seat as they were given.</summary>
        public Command GetCommand(int index) => new Command(new ReadOnlySpan<PhxCommand>(raw.Commands, CommandCount)[index]);

        /// <summary>
        /// Reports an event of up to 65,536 bytes, which the match gives once, however often its turn runs. The kind and the key,
        /// such as a unit's id, make it the same event in a second run. One without a key waits until its turn is confirmed.
        /// </summary>
        public void Emit(int kind, uint? key, ReadOnlySpan<byte> data = default)
        {
            fixed (byte* start = data)
                Check(Native.phx_call_emit(call, kind, key ?? uint.MaxValue, start, (nuint)data.Length));
        }

        /// <summary>Says that a player has lost a match that goes on. They can then no longer pause it.</summary>
        public void Defeat(int player) => Check(Native.phx_call_defeat(call, player));

        /// <summary>Ends the match after this turn. A draw has no winners.</summary>
        public void Finish(SeatSet winners) => Check(Native.phx_call_finish(call, winners.Bits));
    }

    /// <summary>The place for a bot's commands.</summary>
    public readonly unsafe ref struct BotTurn
    {
        private readonly IntPtr call;

        internal BotTurn(IntPtr call, int player) => (this.call, Player) = (call, player);

        /// <summary>The seat that the bot plays.</summary>
        public int Player { get; }

        /// <summary>Gives a command.</summary>
        public void Submit(ReadOnlySpan<byte> command)
        {
            fixed (byte* data = command)
                Check(Native.phx_call_submit(call, data, (nuint)command.Length));
        }
    }
}
