using System;
using System.Collections.Generic;
using System.Linq;

namespace Phalanx
{
    /// <summary>What is fixed for a match of any game. A property that is 0 or null has its default.</summary>
    public abstract class Setup
    {
        private protected Setup() { }

        /// <summary>The seats, up to 16. By default as many as the scenario names, or else 2.</summary>
        public int Players { get; set; }
        /// <summary>Turns a second, from 5 to 120. By default 20.</summary>
        public int Rate { get; set; }
        /// <summary>The most turns. By default the scenario's, or else 100,000,000.</summary>
        public int TurnLimit { get; set; }
        /// <summary>The seed of the game's random numbers.</summary>
        public ulong Seed { get; set; }
        /// <summary>The revision of the game's behaviour. By default the newest.</summary>
        public int Revision { get; set; }

        private protected abstract PhxSetup OwnPart(Arguments arguments);

        internal unsafe PhxSetup* ToNative(Arguments arguments)
        {
            PhxSetup setup = OwnPart(arguments);
            (setup.Size, setup.Players, setup.Rate) = (sizeof(PhxSetup), Players, Rate);
            (setup.TurnLimit, setup.Seed, setup.Revision) = (TurnLimit, Seed, Revision);
            return arguments.Value(setup);
        }
    }

    /// <summary>A match of your own game.</summary>
    public sealed class GameSetup : Setup
    {
        /// <summary>The map or the rules, in the game's own encoding. Every player's simulation starts from them.</summary>
        public ReadOnlyMemory<byte> Data { get; set; }

        private protected override PhxSetup OwnPart(Arguments arguments) =>
            new PhxSetup { Data = arguments.Array(Data.Span), DataSize = (nuint)Data.Length };
    }

    /// <summary>A match of the built-in RTS.</summary>
    public sealed class RtsSetup : Setup
    {
        /// <summary>"skirmish", which is the default, "battle", "range" or the path of a TOML file.</summary>
        public string Scenario { get; set; }
        /// <summary>The path of a Tiled or a Moving AI map.</summary>
        public string Map { get; set; }
        /// <summary>The path of a rules file.</summary>
        public string Rules { get; set; }
        /// <summary>The path of a file of logic.</summary>
        public string Logic { get; set; }
        /// <summary>For "battle", the units in all. By default 2,000.</summary>
        public int Units { get; set; }
        /// <summary>Each seat's team. By default the scenario's, or what the players choose.</summary>
        public IList<byte> Teams { get; } = new List<byte>();
        /// <summary>The factions of the first seats.</summary>
        public IList<string> Factions { get; } = new List<string>();
        /// <summary>Files that take the place of those on the disk, by their paths, such as the bytes of Unity's text assets.</summary>
        public IDictionary<string, ReadOnlyMemory<byte>> Files { get; } = new Dictionary<string, ReadOnlyMemory<byte>>();

        private protected override PhxSetup OwnPart(Arguments arguments) => new PhxSetup
        {
            Scenario = arguments.Text(Scenario),
            Map = arguments.Text(Map),
            Rules = arguments.Text(Rules),
            Logic = arguments.Text(Logic),
            Units = Units,
            Teams = arguments.Array<byte>(Teams.ToArray()),
            TeamCount = (nuint)Teams.Count,
            Factions = arguments.Array<IntPtr>(Factions.Select(arguments.Text).ToArray()),
            FactionCount = (nuint)Factions.Count,
            Files = arguments.Array<PhxFile>(Files.Select(file => new PhxFile
            {
                Path = arguments.Text(file.Key),
                Data = arguments.Array(file.Value.Span),
                DataSize = (nuint)file.Value.Length,
            }).ToArray()),
            FileCount = (nuint)Files.Count,
        };
    }

    /// <summary>One side's own settings.</summary>
    public sealed class Options
    {
        /// <summary>What the others see, of up to 64 bytes. By default "player".</summary>
        public string Name { get; set; }
        /// <summary>The player's seat. By default 0 in a local match, and any online.</summary>
        public int? Seat { get; set; }
        /// <summary>The player's team. By default they play alone.</summary>
        public int? Team { get; set; }
        /// <summary>For the RTS, the player's faction. It takes the place of <see cref="Choice"/>.</summary>
        public string Faction { get; set; }
        /// <summary>For your own game, the player's choice in the lobby.</summary>
        public ReadOnlyMemory<byte> Choice { get; set; }
        /// <summary>Whether the match may start once it is full, as by default. See <see cref="Match.SetProfile"/>.</summary>
        public bool Ready { get; set; } = true;
        /// <summary>Takes no seat, and watches. A guest needs the spectators' ticket for that.</summary>
        public bool Spectate { get; set; }
        /// <summary>The turns before a command runs, up to 600. By default none in a local match, and measured online.</summary>
        public int? Delay { get; set; }
        /// <summary>Online, the most turns to show before they have arrived. By default none.</summary>
        public int Predict { get; set; }
        /// <summary>Online, the length of a frame, up to 100 ms. With it, a frame's input is in the turn that it shows.</summary>
        public TimeSpan Frame { get; set; }
        /// <summary>The threads that run the RTS and hash states. By default the caller's alone.</summary>
        public int Threads { get; set; }
        /// <summary>Online, where the replay, the hash log, any desync report and the seat's token go. By default nowhere.</summary>
        public string Folder { get; set; }
        /// <summary>Lets those files replace another match's.</summary>
        public bool Overwrite { get; set; }
        /// <summary>The game's hub, as <c>phalanx hub</c> prints it. It gives a host a code, and finds a guest's.</summary>
        public string Hub { get; set; }
        /// <summary>For a host: lists the match on the hub until it starts.</summary>
        public bool Visible { get; set; }
        /// <summary>For a host: HOST:PORT for its tickets, where the others reach it by another address than it listens on.</summary>
        public string Advertise { get; set; }
        /// <summary>Whether the match goes on at a guest if the host is lost, as by default.</summary>
        public bool Handover { get; set; } = true;
        /// <summary>The game's name and version, for the files.</summary>
        public string Build { get; set; }

        private static OptionFlags If(bool isSet, OptionFlags flag) => isSet ? flag : 0;

        internal unsafe PhxOptions* ToNative(Arguments arguments)
        {
            ReadOnlySpan<byte> choice = Faction == null ? Choice.Span : Interop.Encode(Faction)[..^1];
            return arguments.Value(new PhxOptions
            {
                Size = sizeof(PhxOptions),
                Flags = If(Spectate, OptionFlags.Spectate) | If(!Ready, OptionFlags.NotReady)
                    | If(Team != null, OptionFlags.Team) | If(Seat != null, OptionFlags.Seat)
                    | If(Delay != null, OptionFlags.FixedDelay) | If(Overwrite, OptionFlags.Overwrite)
                    | If(Visible, OptionFlags.Visible) | If(!Handover, OptionFlags.NoHandover),
                Seat = Seat ?? 0,
                Team = Team ?? 0,
                Delay = Delay ?? 0,
                Predict = Predict,
                FrameMs = checked((int)Math.Ceiling(Frame.TotalMilliseconds)),
                Threads = Threads,
                Name = arguments.Text(Name),
                Choice = arguments.Array(choice),
                ChoiceSize = (nuint)choice.Length,
                Folder = arguments.Text(Folder),
                Hub = arguments.Text(Hub),
                Advertise = arguments.Text(Advertise),
                Build = arguments.Text(Build),
            });
        }
    }
}
