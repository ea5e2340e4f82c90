using System;
using System.Collections.Generic;
using static Phalanx.Interop;

namespace Phalanx
{
    /// <summary>A match of the built-in RTS. It shows only what the player's team sees.</summary>
    public sealed unsafe class RtsMatch : Match
    {
        private readonly Units units = new Units();
        private Map map;
        private Visibility[] fog = Array.Empty<Visibility>();

        private RtsMatch(MatchHandle handle) : base(handle) { }

        /// <summary>Starts a match on this machine alone. The other seats give no commands until they have bots.</summary>
        public static RtsMatch Start(RtsSetup setup, Options options = null) =>
            new RtsMatch(Opening.Start(GameHandle.Rts, setup, options));

        /// <summary>Goes on from a saved game, with its bots.</summary>
        public static RtsMatch Load(string path, Options options = null) =>
            new RtsMatch(Opening.Load(GameHandle.Rts, path, options));

        /// <summary>Opens a lobby on an address such as "0.0.0.0:7100", and takes its first seat. Port 0 picks a free one.</summary>
        public static RtsMatch Host(string listen, RtsSetup setup, Options options = null) =>
            new RtsMatch(Opening.Host(GameHandle.Rts, listen, setup, options));

        /// <summary>Opens a lobby on a relay of the hub's fleet, and joins it. It waits until that relay has the match.</summary>
        public static RtsMatch HostOnFleet(RtsSetup setup, Options options) =>
            new RtsMatch(Opening.HostOnFleet(GameHandle.Rts, setup, options));

        /// <summary>Starts to join a match by its ticket, or by its code, for which it waits for the hub. The same call takes a seat back.</summary>
        public static RtsMatch Join(string ticket, Options options = null) =>
            new RtsMatch(Opening.Join(GameHandle.Rts, ticket, options));

        /// <summary>Hosts a match that goes on from the end of a replay. Each player gets the seat that had their name.</summary>
        public static RtsMatch Resume(string listen, string replay, Options options = null) =>
            new RtsMatch(Opening.Resume(GameHandle.Rts, listen, replay, options));

        /// <summary>Opens a replay, before its first turn. It checks each hash in the file as it plays.</summary>
        public static RtsMatch OpenReplay(string path, Options options = null) =>
            new RtsMatch(Opening.Replay(GameHandle.Rts, path, options));

        /// <summary>The ground and the types of unit, or null until the match is loaded.</summary>
        public Map Map => map ??= ReadMap();

        /// <summary>The viewer's stock and supply. There are none before the match is loaded, or for one who sees everything.</summary>
        public Economy? Economy
        {
            get
            {
                var player = new PhxPlayer { Size = sizeof(PhxPlayer) };
                return Check(Native.phx_rts_player(Handle, &player)) ? new Economy(player) : (Economy?)null;
            }
        }

        /// <summary>The rules, the factions and the map, as the JSON of a bot's <c>start</c> message. It is null before the lobby.</summary>
        public string GetRulesJson() => GetText(TextKind.Rules);

        /// <summary>All that the viewer knows, with orders, queues and objectives, as the JSON of a bot's <c>turn</c> message, or null.</summary>
        public string GetViewJson() => GetText(TextKind.View);

        /// <summary>The units to draw now. It is the same object each time, and each call overwrites it.</summary>
        public Units ReadUnits()
        {
            var shown = new PhxUnits { Size = sizeof(PhxUnits) };
            Check(Native.phx_rts_units(Handle, &shown));
            units.CopyFrom(shown);
            return KeepAlive(units);
        }

        /// <summary>The viewer's fog, row by row. It is empty until the match is loaded, and the next call overwrites it.</summary>
        public ReadOnlySpan<Visibility> ReadFog()
        {
            if (fog.Length == 0 && Map != null)
                fog = new Visibility[Map.Width * Map.Height];
            fixed (Visibility* cells = fog)
                Check(Native.phx_rts_fog(Handle, cells, (nuint)fog.Length, null));
            return fog;
        }

        /// <summary>Takes the next event of the last update, if there is one.</summary>
        public bool NextEvent(out RtsEvent next)
        {
            var raw = new PhxEvent { Size = sizeof(PhxEvent) };
            bool isFound = Check(Native.phx_match_next_event(Handle, &raw));
            next = isFound ? new RtsEvent(raw) : default;
            return KeepAlive(isFound);
        }

        /// <summary>Gives an order to the units with these ids. One that the rules refuse gives an event when its turn runs.</summary>
        /// <returns>False if the match takes no orders now, as in its lobby or its last turns, or if the turn is full.</returns>
        public bool Give(in Order order, ReadOnlySpan<uint> ids)
        {
            Span<byte> room = stackalloc byte[256];
            fixed (byte* name = Encode(order.Name ?? "", room.Slice(0, 32)))
            fixed (byte* typeName = order.TypeName == null ? default : Encode(order.TypeName, room.Slice(32)))
            fixed (uint* start = ids)
            {
                PhxOrder raw = order.Raw;
                (raw.Size, raw.UnitCount) = (sizeof(PhxOrder), (nuint)ids.Length);
                (raw.Order, raw.TypeName, raw.Units) = ((IntPtr)name, (IntPtr)typeName, (IntPtr)start);
                return IsTaken(Native.phx_rts_order(Handle, &raw));
            }
        }

        /// <summary>Likewise, for an order in a bot's JSON. An aimed shot needs this form.</summary>
        public bool GiveJson(string json)
        {
            using var arguments = new Arguments();
            return IsTaken(Native.phx_rts_order_json(Handle, arguments.Text(json)));
        }

        /// <summary>Lets a spectator or a replay look through a player's fog, or with null see everything, as at first.</summary>
        public void Watch(int? seat) => Check(Native.phx_rts_watch(Handle, seat ?? -1));

        private Map ReadMap()
        {
            var sizes = new PhxMap { Size = sizeof(PhxMap) };
            if (!Check(Native.phx_rts_map(Handle, &sizes)))
                return null;
            var ground = new Ground[sizes.Width * sizes.Height];
            fixed (Ground* cells = ground)
                Check(Native.phx_rts_ground(Handle, cells, (nuint)ground.Length, null));
            var types = new List<UnitType>();
            for (int index = 0; index < sizes.TypeCount; index++)
            {
                var type = new PhxType { Size = sizeof(PhxType) };
                Check(Native.phx_rts_type(Handle, index, &type));
                types.Add(new UnitType(type));
            }
            return KeepAlive(new Map(sizes, ground, types));
        }
    }
}
