// The structs of phalanx.h. `check` compares their layouts with the header's.
#pragma warning disable CS0649 // The library writes these fields.

using System;

namespace Phalanx
{
    internal struct PhxFile
    {
        public IntPtr Path, Data;
        public nuint DataSize;
    }

    internal struct PhxSetup
    {
        public int Size;
        public int Players, Rate, TurnLimit;
        public ulong Seed;
        public int Revision, Units;
        public IntPtr Scenario, Map, Rules, Logic, Teams;
        public nuint TeamCount;
        public IntPtr Factions;
        public nuint FactionCount;
        public IntPtr Files;
        public nuint FileCount;
        public IntPtr Data;
        public nuint DataSize;
    }

    internal struct PhxOptions
    {
        public int Size;
        public OptionFlags Flags;
        public int Seat, Team, Delay, Predict, FrameMs, Threads;
        public IntPtr Name, Choice;
        public nuint ChoiceSize;
        public IntPtr Folder, Hub, Advertise, Build;
    }

    internal struct PhxInfo
    {
        public int Size;
        public Phase Phase;
        public ulong Hash;
        public int Turns, ConfirmedTurns, Length, Rate, Players, Player;
        public float Progress, Speed;
        public int Paused, WaitingFor;
        public float RoundTripMs;
        public int Delay, Stalls;
        public Ending Ending;
        public int Winners, DesyncTurn;
    }

    internal struct PhxSeat
    {
        public int Size, Ready, Team;
        public float RoundTripMs;
        public IntPtr Name, Choice;
        public nuint ChoiceSize;
    }

    internal struct PhxNews
    {
        public int Size;
        public NewsKind Kind;
        public int Player;
        public IntPtr Name, Text;
    }

    internal struct PhxEvent
    {
        public int Size, Kind;
        public ulong Id;
        public Certainty Certainty;
        public int Turn;
        public uint Unit, Other;
        public int Player, UnitType;
        public float X, Y;
        public int Index;
        public uint Amount;
        public IntPtr Text, Data;
        public nuint DataSize;
    }

    internal struct PhxOrder
    {
        public int Size;
        public OrderFlags Flags;
        public float X, Y;
        public uint Target;
        public int Value;
        public IntPtr Order, TypeName, Units;
        public nuint UnitCount;
    }

    internal struct PhxUnits
    {
        public int Size, Count;
        public ulong Version;
        public IntPtr Ids, Positions, Facings, Hp, Owners, Types, Flags;
    }

    internal unsafe struct PhxPlayer
    {
        public const int MaxResources = 8;
        public int Size, Team, Defeated, SupplyUsed, SupplyLimit;
        public fixed uint Stock[MaxResources];
    }

    internal struct PhxMap
    {
        public int Size, Width, Height, TypeCount, ResourceCount;
    }

    internal struct PhxType
    {
        public int Size;
        public Traits Flags;
        public float Radius;
        public int Hp;
        public IntPtr Name;
    }

    internal struct PhxArray
    {
        public IntPtr Name;
        public Element Element;
        public Role Role;
    }

    internal struct PhxChoice
    {
        public int Team;
        public IntPtr Data;
        public nuint DataSize;
    }

    internal unsafe struct PhxStart
    {
        public int Size, Revision;
        public ulong Seed;
        public int Players, Rate;
        public PhxChoice* Choices;
        public IntPtr Data;
        public nuint DataSize;
    }

    internal struct PhxCommand
    {
        public int Player;
        public IntPtr Data;
        public nuint DataSize;
    }

    internal unsafe struct PhxTurn
    {
        public int Size, Number, Resigned, Dropped, Returned, Paused;
        public PhxCommand* Commands;
        public nuint CommandCount;
    }

    internal struct PhxGameInfo
    {
        public int Size, Flags, Revision, OldestRevision;
        public float SnapDistance;
        public IntPtr Name, Arrays;
        public nuint ArrayCount;
        public IntPtr User, Create, Destroy, Step, Save, Load, Bot;
    }

    internal struct PhxPositions
    {
        public int Size, Count;
        public IntPtr Ids, Positions;
    }

    [Flags]
    internal enum OptionFlags
    {
        Spectate = 1,
        NotReady = 2,
        Team = 4,
        Seat = 8,
        FixedDelay = 16,
        Overwrite = 32,
        Visible = 64,
        NoHandover = 128,
    }

    [Flags]
    internal enum OrderFlags
    {
        Point = 1,
        Target = 2,
        Value = 4,
        Queued = 8,
        Formation = 16,
    }

    internal enum TextKind { Ticket, SpectatorTicket, Code, Result, Replay, DesyncReports, Rules, View }

    internal enum Element { U8, I8, U16, I16, U32, I32, U64, I64, Fx }
}
