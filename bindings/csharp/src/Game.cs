using System;
using System.Collections.Generic;
using System.Linq;

namespace Phalanx
{
    /// <summary>Makes a simulation in its state before turn 0. A match may make several.</summary>
    public delegate T SimulationFactory<out T>(Start start) where T : class, ISimulation;

    /// <summary>What is optional about a game of your own.</summary>
    public sealed class GameOptions
    {
        /// <summary>The revision that new matches have. Raise it whenever the behaviour changes. By default 1.</summary>
        public int Revision { get; set; }
        /// <summary>The oldest revision that this build can still play. By default <see cref="Revision"/>.</summary>
        public int OldestRevision { get; set; }
        /// <summary>In smoothing, a longer move in one turn, or a larger correction, is shown at once. By default none is.</summary>
        public float SnapDistance { get; set; }
        /// <summary>Whether prediction guesses that a player repeats their last command, as suits held buttons.</summary>
        public bool RepeatsCommands { get; set; }
    }

    /// <summary>A simulation of your own. A process has one at a time: dispose of it and its matches before making another.</summary>
    public sealed class Game<T> : IDisposable where T : class, ISimulation
    {
        private readonly GameHandle handle;

        /// <summary>Registers a game under the name that its replays carry, with the arrays that hold all of its state.</summary>
        public unsafe Game(string name, IEnumerable<StateArray> arrays, SimulationFactory<T> create, GameOptions options = null)
        {
            _ = create ?? throw new ArgumentNullException(nameof(create));
            options ??= new GameOptions();
            using var arguments = new Arguments();
            PhxArray[] layout = arrays.Select(array => array.ToNative(arguments)).ToArray();
            PhxGameInfo info = Callbacks.Table(hasBot: typeof(IBot).IsAssignableFrom(typeof(T)));
            (info.Name, info.Arrays, info.ArrayCount) = (arguments.Text(name), arguments.Array<PhxArray>(layout), (nuint)layout.Length);
            (info.Revision, info.OldestRevision) = (options.Revision, options.OldestRevision);
            (info.SnapDistance, info.Flags) = (options.SnapDistance, options.RepeatsCommands ? 1 : 0);
            Interop.Check(Native.phx_game_register_with(&info, IntPtr.Zero, out handle));
            Callbacks.Factory = create;
        }

        /// <summary>Starts a match on this machine alone. The other seats give no commands until they have bots.</summary>
        public Match<T> Start(GameSetup setup, Options options = null) =>
            new Match<T>(Opening.Start(handle, setup, options));

        /// <summary>Goes on from a saved game, with its bots.</summary>
        public Match<T> Load(string path, Options options = null) =>
            new Match<T>(Opening.Load(handle, path, options));

        /// <summary>Opens a lobby on an address such as "0.0.0.0:7100", and takes its first seat. Port 0 picks a free one.</summary>
        public Match<T> Host(string listen, GameSetup setup, Options options = null) =>
            new Match<T>(Opening.Host(handle, listen, setup, options));

        /// <summary>Opens a lobby on a relay of the hub's fleet, and joins it. It waits until that relay has the match.</summary>
        public Match<T> HostOnFleet(GameSetup setup, Options options) =>
            new Match<T>(Opening.HostOnFleet(handle, setup, options));

        /// <summary>Starts to join a match by its ticket, or by its code, for which it waits for the hub. The same call takes a seat back.</summary>
        public Match<T> Join(string ticket, Options options = null) =>
            new Match<T>(Opening.Join(handle, ticket, options));

        /// <summary>Hosts a match that goes on from the end of a replay. Each player gets the seat that had their name.</summary>
        public Match<T> Resume(string listen, string replay, Options options = null) =>
            new Match<T>(Opening.Resume(handle, listen, replay, options));

        /// <summary>Opens a replay, before its first turn. It checks each hash in the file as it plays.</summary>
        public Match<T> OpenReplay(string path, Options options = null) =>
            new Match<T>(Opening.Replay(handle, path, options));

        /// <summary>
        /// Plays up to this many turns with the commands of the <see cref="IBot"/>, and checks that each comes out the same after a
        /// rollback, after a wrong guess and in a new simulation. Returns how many it played.
        /// </summary>
        /// <exception cref="PhalanxException">The message names the turn and the element that differ.</exception>
        public int SyncTest(GameSetup setup, int turns) => Opening.SyncTest(handle, setup, Math.Max(turns, 0));

        /// <summary>Frees the game. Its matches go on until they are disposed of too.</summary>
        public void Dispose()
        {
            Callbacks.RefuseInside();
            handle.Dispose();
        }
    }
}
