using System;

namespace Phalanx
{
    /// <summary>How a match stood at one moment.</summary>
    public readonly struct MatchInfo
    {
        internal readonly PhxInfo Raw;

        internal MatchInfo(PhxInfo raw) => Raw = raw;

        /// <summary>How far it has come.</summary>
        public Phase Phase => Raw.Phase;
        /// <summary>The hash of the state after <see cref="ConfirmedTurns"/>, or 0 before the match is loaded.</summary>
        public ulong Hash => Raw.Hash;
        /// <summary>The turns that are shown, with the predicted ones.</summary>
        public int Turns => Raw.Turns;
        /// <summary>The turns that are certain.</summary>
        public int ConfirmedTurns => Raw.ConfirmedTurns;
        /// <summary>The turns of a replay, or else the turn limit.</summary>
        public int Length => Raw.Length;
        /// <summary>Turns a second.</summary>
        public int Rate => Raw.Rate;
        /// <summary>The number of seats. Online it is 0 until the relay has let this side in.</summary>
        public int Players => Raw.Players;
        /// <summary>This side's seat, if it has one.</summary>
        public int? Player => Interop.Optional(Raw.Player);
        /// <summary>The share of the shown turn's time that has passed, from 0 to 1.</summary>
        public float Progress => Raw.Progress;
        /// <summary>Online, the seats whose commands are overdue.</summary>
        public SeatSet WaitingFor => new SeatSet(Raw.WaitingFor);
        /// <summary>Online, the time to the relay and back, or zero until it is measured.</summary>
        public TimeSpan RoundTrip => Seat.Milliseconds(Raw.RoundTripMs);
        /// <summary>Online, the input delay in turns.</summary>
        public int Delay => Raw.Delay;
        /// <summary>Online, the turns that began late because input was missing.</summary>
        public int Stalls => Raw.Stalls;
        /// <summary>Why it is over.</summary>
        public Ending Ending => Raw.Ending;
        /// <summary>The seats that have won. A draw has none.</summary>
        public SeatSet Winners => new SeatSet(Raw.Winners);
        /// <summary>The first turn whose hashes differ, if a desync has ended the match.</summary>
        public int? DesyncTurn => Ending == Ending.Desync ? Raw.DesyncTurn : (int?)null;
    }

    /// <summary>Some of a match's seats. The default has none.</summary>
    public readonly struct SeatSet
    {
        /// <summary>The seats whose bits are set.</summary>
        public SeatSet(int bits) => Bits = bits;

        /// <summary>Bit N stands for seat N.</summary>
        public int Bits { get; }
        /// <summary>Whether it has no seat.</summary>
        public bool IsEmpty => Bits == 0;

        /// <summary>One seat, from 0 to 15.</summary>
        public static SeatSet Of(int seat) => default(SeatSet).With(seat);

        /// <summary>These seats, and one more.</summary>
        public SeatSet With(int seat) =>
            (uint)seat < 16 ? new SeatSet(Bits | 1 << seat) : throw new ArgumentOutOfRangeException(nameof(seat));

        /// <summary>Whether it has this seat.</summary>
        public bool Contains(int seat) => (uint)seat < 16 && (Bits >> seat & 1) == 1;
    }

    /// <summary>Who has a seat.</summary>
    public sealed class Seat
    {
        internal Seat(PhxSeat seat)
        {
            (Name, Ready, Team) = (Interop.Text(seat.Name), seat.Ready != 0, Interop.Optional(seat.Team));
            (Choice, RoundTrip) = (Interop.Span<byte>(seat.Choice, seat.ChoiceSize).ToArray(), Milliseconds(seat.RoundTripMs));
        }

        /// <summary>Their name. Another person wrote it, so turn rich text off where you show it.</summary>
        public string Name { get; }
        /// <summary>Whether the match may start, for their part.</summary>
        public bool Ready { get; }
        /// <summary>The team that they chose, if any.</summary>
        public int? Team { get; }
        /// <summary>Their choice. For the RTS it is a faction's name in UTF-8.</summary>
        public ReadOnlyMemory<byte> Choice { get; }
        /// <summary>The time from them to the relay and back, or zero.</summary>
        public TimeSpan RoundTrip { get; }

        internal static TimeSpan Milliseconds(float count) => new TimeSpan((long)(count * TimeSpan.TicksPerMillisecond));
    }

    /// <summary>Something about the match that is no part of its simulation.</summary>
    public sealed class News
    {
        internal News(PhxNews news) => (Kind, Player, Name, Text) =
            (news.Kind, Interop.Optional(news.Player), Interop.Text(news.Name), Interop.Text(news.Text));

        /// <summary>What it is.</summary>
        public NewsKind Kind { get; }
        /// <summary>Whom it is about, if anybody.</summary>
        public int? Player { get; }
        /// <summary>The name of one who chats, or "".</summary>
        public string Name { get; }
        /// <summary>The news in words. Another person may have written it, so turn rich text off where you show it.</summary>
        public string Text { get; }
    }
}
