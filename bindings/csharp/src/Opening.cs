namespace Phalanx
{
    /// <summary>The ways into a match of either kind of game. A null setup or text is the library's to refuse.</summary>
    internal static unsafe class Opening
    {
        private static PhxSetup* Of(this Arguments arguments, Setup setup) => setup == null ? null : setup.ToNative(arguments);

        private static PhxOptions* Of(this Arguments arguments, Options options) =>
            options == null ? null : options.ToNative(arguments);

        private static MatchHandle Checked(int status, MatchHandle match)
        {
            Interop.Check(status);
            return match;
        }

        public static MatchHandle Start(GameHandle game, Setup setup, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_start(game, all.Of(setup), all.Of(options), out var match), match);
        }

        public static MatchHandle Load(GameHandle game, string path, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_load(game, all.Text(path), all.Of(options), out var match), match);
        }

        public static MatchHandle Host(GameHandle game, string listen, Setup setup, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_host(game, all.Text(listen), all.Of(setup), all.Of(options), out var match), match);
        }

        public static MatchHandle HostOnFleet(GameHandle game, Setup setup, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_host_on_fleet(game, all.Of(setup), all.Of(options), out var match), match);
        }

        public static MatchHandle Join(GameHandle game, string ticket, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_join(game, all.Text(ticket), all.Of(options), out var match), match);
        }

        public static MatchHandle Resume(GameHandle game, string listen, string replay, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_resume(game, all.Text(listen), all.Text(replay), all.Of(options), out var match), match);
        }

        public static MatchHandle Replay(GameHandle game, string path, Options options)
        {
            using var all = new Arguments();
            return Checked(Native.phx_match_open_replay(game, all.Text(path), all.Of(options), out var match), match);
        }

        public static int SyncTest(GameHandle game, Setup setup, int turns)
        {
            using var all = new Arguments();
            int played;
            Interop.Check(Native.phx_game_synctest(game, all.Of(setup), turns, &played));
            return played;
        }
    }
}
