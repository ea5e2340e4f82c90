using System;
using System.Collections.Generic;
using System.Text;
using static Phalanx.Interop;

namespace Phalanx
{
    /// <summary>A local match, an online match or a replay. Use it from one thread at a time, and dispose of it.</summary>
    public abstract unsafe class Match : IDisposable
    {
        private protected Match(MatchHandle handle) => Handle = handle;

        private protected MatchHandle Handle { get; }

        /// <summary>How the match stands now.</summary>
        public MatchInfo Info
        {
            get
            {
                var info = new PhxInfo { Size = sizeof(PhxInfo) };
                Check(Native.phx_match_info(Handle, &info));
                return new MatchInfo(info);
            }
        }

        /// <summary>Whether the match has ended for this side, with its files complete. A replay is over while it is at its end.</summary>
        public bool IsOver => Info.Phase == Phase.Over;

        /// <summary>Whether the match is paused. Online, setting it asks the relay.</summary>
        public bool Paused
        {
            get => Info.Raw.Paused != 0;
            set => Check(Native.phx_match_set_paused(Handle, value ? 1 : 0));
        }

        /// <summary>How many times as fast as its rate a local match or a replay runs, from 1/64 to 64.</summary>
        public float Speed
        {
            get => Info.Raw.Speed;
            set => Check(Native.phx_match_set_speed(Handle, value));
        }

        /// <summary>What lets another player into an online match.</summary>
        public string Ticket => GetText(TextKind.Ticket);
        /// <summary>A host's ticket for those who may only watch, or null.</summary>
        public string SpectatorTicket => GetText(TextKind.SpectatorTicket);
        /// <summary>A host's short code, or null until its hub has answered.</summary>
        public string Code => GetText(TextKind.Code);
        /// <summary>How the match ended, as one line, or null until it is over.</summary>
        public string Result => GetText(TextKind.Result);
        /// <summary>The path of an online match's replay, or null until it is over.</summary>
        public string ReplayPath => GetText(TextKind.Replay);
        /// <summary>The paths of the desync reports in the folder, once the match is over.</summary>
        public IReadOnlyList<string> DesyncReports => GetText(TextKind.DesyncReports)?.Split('\n') ?? Array.Empty<string>();

        /// <summary>Runs the turns that are due, for up to 50 ms, and replaces the events. Call it once in each frame.</summary>
        /// <returns>Whether anything was due.</returns>
        /// <exception cref="PhalanxException">A local or online match is then over, with its replay whole.</exception>
        public bool Update() => Check(Native.phx_match_update(Handle));

        /// <summary>Runs one turn of a local match or a replay now, also in a pause. Returns false at the end.</summary>
        public bool Advance() => Check(Native.phx_match_advance(Handle));

        /// <summary>Goes to the point of a replay at which this many turns have run, or to its end.</summary>
        public void Seek(int turns) => Check(Native.phx_match_seek(Handle, Math.Max(turns, 0)));

        /// <summary>Gives up, after the commands that were given so far. The player can watch on.</summary>
        public void Resign() => Check(Native.phx_match_resign(Handle));

        /// <summary>Leaves the match, and returns at once. Go on updating it until it is over.</summary>
        public void Leave() => Check(Native.phx_match_leave(Handle));

        /// <summary>Leaves the match if it is not over, and waits for its files. Unlike disposal, it throws if they are incomplete.</summary>
        public void Close() => Check(Native.phx_match_close(Handle));

        /// <summary>Saves a local match. An earlier file of that name stays whole until the new one is.</summary>
        public void Save(string path)
        {
            using var arguments = new Arguments();
            Check(Native.phx_match_save(Handle, arguments.Text(path)));
        }

        /// <summary>Writes a local match's replay so far, also after its simulation has thrown.</summary>
        public void SaveReplay(string path)
        {
            using var arguments = new Arguments();
            Check(Native.phx_match_save_replay(Handle, arguments.Text(path)));
        }

        /// <summary>
        /// Lets a bot play this seat, or the first free one. The RTS has "rush", "boom", "veteran", "marksman", "random" and "idle", and its
        /// host can add them online too. In a local match of your own game, the <see cref="IBot"/> plays under this name.
        /// </summary>
        public void AddBot(string name, int? seat = null)
        {
            using var arguments = new Arguments();
            Check(Native.phx_match_add_bot(Handle, arguments.Text(name), seat ?? -1));
        }

        /// <summary>Who has a seat, or null for a free one in a lobby.</summary>
        public Seat GetSeat(int index)
        {
            var seat = new PhxSeat { Size = sizeof(PhxSeat) };
            return KeepAlive(Check(Native.phx_match_seat(Handle, index, &seat)) ? new Seat(seat) : null);
        }

        /// <summary>In the lobby, sets this player's name, team, choice or faction, and readiness to those in the options.</summary>
        public void SetProfile(Options options)
        {
            using var arguments = new Arguments();
            Check(Native.phx_match_set_profile(Handle, (options ?? new Options()).ToNative(arguments)));
        }

        /// <summary>For a host: sends the guest in this seat out of the lobby.</summary>
        public void RemovePlayer(int seat) => Check(Native.phx_match_remove_player(Handle, seat));

        /// <summary>Says something to everyone in an online match, the sender included.</summary>
        public void Chat(string message)
        {
            using var arguments = new Arguments();
            Check(Native.phx_match_chat(Handle, arguments.Text(message)));
        }

        /// <summary>Takes the oldest news, if there is any.</summary>
        public bool NextNews(out News news)
        {
            var next = new PhxNews { Size = sizeof(PhxNews) };
            news = KeepAlive(Check(Native.phx_match_next_news(Handle, &next)) ? new News(next) : null);
            return news != null;
        }

        /// <summary>Leaves the match, waits until its files are complete and the others have been told, and frees it.</summary>
        public void Dispose()
        {
            Callbacks.RefuseInside();
            Handle.Dispose();
            GC.SuppressFinalize(this);
        }

        /// <summary>Keeps the finalizer from freeing the library's memory until a result has been copied out of it.</summary>
        private protected T KeepAlive<T>(T result)
        {
            GC.KeepAlive(Handle);
            return result;
        }

        /// <summary>A command in the lobby or after the end is refused, which a frame loop need not treat as an error.</summary>
        private protected static bool IsTaken(int status) => status != (int)ErrorCode.Refused && Check(status);

        private protected string GetText(TextKind which)
        {
            Span<byte> buffer = stackalloc byte[1024];
            while (true)
            {
                nuint length;
                int status;
                fixed (byte* start = buffer)
                    status = Native.phx_match_text(Handle, which, start, (nuint)buffer.Length, &length);
                if (status != (int)ErrorCode.Buffer)
                    return Check(status) ? Encoding.UTF8.GetString(buffer.Slice(0, (int)length)) : null;
                buffer = new byte[length + 1];
            }
        }
    }
}
