using System;
using System.Runtime.InteropServices;

namespace Phalanx
{
    /// <summary>The functions of phalanx.h.</summary>
    internal static unsafe class Native
    {
        private const string Library = "phalanx_c";
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr phx_error_message();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr phx_rts();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_shutdown();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_close_all();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_fail(IntPtr message);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_game_register_with(PhxGameInfo* info, IntPtr catcher, out GameHandle game);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_game_free(IntPtr game);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_game_synctest(GameHandle game, PhxSetup* setup, int turns, int* played);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_start(GameHandle game, PhxSetup* setup, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_load(GameHandle game, IntPtr path, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_host(GameHandle game, IntPtr listen, PhxSetup* setup, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_host_on_fleet(GameHandle game, PhxSetup* setup, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_join(GameHandle game, IntPtr ticket, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_resume(GameHandle game, IntPtr listen, IntPtr replay, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_open_replay(GameHandle game, IntPtr path, PhxOptions* options, out MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_free(IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_update(MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_advance(MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_seek(MatchHandle match, int turns);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_set_paused(MatchHandle match, int paused);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_set_speed(MatchHandle match, double speed);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_resign(MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_leave(MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_close(MatchHandle match);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_save(MatchHandle match, IntPtr path);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_save_replay(MatchHandle match, IntPtr path);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_add_bot(MatchHandle match, IntPtr name, int seat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_info(MatchHandle match, PhxInfo* info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_text(MatchHandle match, TextKind which, byte* buffer, nuint capacity, nuint* length);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_seat(MatchHandle match, int index, PhxSeat* seat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_set_profile(MatchHandle match, PhxOptions* options);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_remove_player(MatchHandle match, int seat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_chat(MatchHandle match, IntPtr message);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_next_news(MatchHandle match, PhxNews* news);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_next_event(MatchHandle match, PhxEvent* next);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_submit(MatchHandle match, void* data, nuint dataSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_simulation(MatchHandle match, IntPtr* simulation);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_match_positions(MatchHandle match, PhxPositions* positions);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_order(MatchHandle match, PhxOrder* order);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_order_json(MatchHandle match, IntPtr json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_units(MatchHandle match, PhxUnits* units);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_player(MatchHandle match, PhxPlayer* player);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_fog(MatchHandle match, void* buffer, nuint capacity, nuint* length);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_ground(MatchHandle match, void* buffer, nuint capacity, nuint* length);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_watch(MatchHandle match, int seat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_map(MatchHandle match, PhxMap* map);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rts_type(MatchHandle match, int index, PhxType* type);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_write(IntPtr call, byte* name, Element element, void* data, nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_count(IntPtr call, byte* name, nuint* count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_read(IntPtr call, byte* name, Element element, void* buffer, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_emit(IntPtr call, int kind, uint key, void* data, nuint dataSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_finish(IntPtr call, int winners);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_defeat(IntPtr call, int player);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_call_submit(IntPtr call, void* data, nuint dataSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_fx_sqrt(int value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_fx_length(int x, int y);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_fx_sin(ushort angle);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_fx_cos(ushort angle);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ushort phx_fx_angle(int x, int y);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_fx_from_double(double value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong phx_rng_stream(ulong seed, ulong stream);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong phx_rng_next(ref ulong rng);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint phx_rng_below(ref ulong rng, uint bound);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int phx_rng_between(ref ulong rng, int low, int high);
    }
}
