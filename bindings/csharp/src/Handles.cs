using System;
using System.Runtime.InteropServices;

namespace Phalanx
{
    internal sealed class GameHandle : SafeHandle
    {
        public static readonly GameHandle Rts = new GameHandle(Native.phx_rts());

        // Every match needs a game, so this runs before the first. Finalizers do not run as a process exits, and after Unity
        // has unloaded its scripts no callback may be called. An exit only closes the matches, since a frame loop may still run.
        static GameHandle()
        {
            AppDomain.CurrentDomain.ProcessExit += (sender, arguments) => _ = Native.phx_close_all();
            AppDomain.CurrentDomain.UnhandledException += (sender, arguments) => _ = arguments.IsTerminating ? Native.phx_close_all() : 0;
            AppDomain.CurrentDomain.DomainUnload += (sender, arguments) => _ = Native.phx_shutdown();
        }

        public GameHandle() : base(IntPtr.Zero, ownsHandle: true) { }

        private GameHandle(IntPtr builtIn) : base(IntPtr.Zero, ownsHandle: false) => SetHandle(builtIn);

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle() => Native.phx_game_free(handle) >= 0;
    }

    internal sealed class MatchHandle : SafeHandle
    {
        public MatchHandle() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle() => Native.phx_match_free(handle) >= 0;
    }
}
