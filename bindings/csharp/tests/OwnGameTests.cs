using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Phalanx;
using static Program;

// Each command's first byte is added to its player's sum, and gives an event.
sealed class Tally : ISimulation, IBot, IDisposable
{
    public static readonly StateArray<int> SumArray = new("players.sum");
    public static readonly StateArray<Fx> XArray = new("x", Role.X);
    public static int Alive;
    // Runs in turn 30.
    public static Action<Tally> Fault;

    public readonly int[] Sums = new int[2];
    public int Unsaved;
    Fx x;

    public Tally(Start start)
    {
        Sums[0] = start.Data.Length > 0 ? start.Data[0] : 0;
        Interlocked.Increment(ref Alive);
    }

    public void Step(Turn turn)
    {
        x += 1;
        for (int index = 0; index < turn.CommandCount; index++)
        {
            Command command = turn.GetCommand(index);
            Sums[command.Player] += command.Data[0];
            turn.Emit(7, (uint)command.Player, command.Data);
        }
        if (turn.Resigned.Contains(0))
            turn.Finish(SeatSet.Of(1));
        if (turn.Number == 30)
            Fault?.Invoke(this);
    }

    public void Save(StateWriter state)
    {
        state.Write(SumArray, Sums);
        state.Write(XArray, x);
    }

    public void Load(StateReader state)
    {
        state.Read(SumArray, Sums.AsSpan(0, state.Count(SumArray)));
        x = state.Read(XArray);
    }

    public void Act(BotTurn turn, ref Rng rng) => turn.Submit(stackalloc[] { (byte)rng.Between(1, 9) });

    public void Dispose() => Interlocked.Decrement(ref Alive);
}

static class OwnGameTests
{
    static readonly GameSetup Setup = new() { TurnLimit = 300, Rate = 120, Data = new byte[] { 5 } };
    static readonly StateArray[] Arrays = { Tally.SumArray, Tally.XArray };

    public static void Run()
    {
        using (var game = new Game<Tally>("tally", Arrays, start => new Tally(start)))
        {
            PlaysSavesAndSeeks(game);
            SteadyFramesMakeNoGarbage(game);
            FaultsLeaveTheReplayWhole(game);
            DesyncsAreFound(game);
            ForgottenMatchIsFreed(game);
        }
        using (var game = new Game<Tally>("other", Arrays, start => throw new FormatException("no map")))
            Expect(Fails(ErrorCode.Callback, "no map", () => game.Start(Setup)).InnerException is FormatException);
        Throws<ArgumentException>(() => _ = new StateArray<float>("speed"));
        Numbers();
        Expect(Tally.Alive == 0);
    }

    static void PlaysSavesAndSeeks(Game<Tally> game)
    {
        using Match<Tally> match = game.Start(Setup);
        Expect(match.Submit(new byte[] { 2 }) && match.Advance() && match.Shown.Sums[0] == 7);
        Expect(match.NextEvent(out GameEvent next) && next.Kind == 7 && next.Data[0] == 2 && !match.NextEvent(out _));
        match.AddBot("dice");
        match.Save("tally.save");
        using Match<Tally> loaded = game.Load("tally.save");
        while (match.Info.Turns < 50)
            Expect(match.Advance() && loaded.Advance());
        Expect(loaded.Info.Hash == match.Info.Hash && loaded.Shown.Sums[1] > 0);
        match.Resign();
        Expect(match.Advance() && match.Info.Winners.Contains(1) && !match.Submit(new byte[] { 1 }));
        match.SaveReplay("tally.replay");
        using Match<Tally> replay = game.OpenReplay("tally.replay");
        replay.Seek(51);
        replay.Seek(50);
        Expect(replay.Info.Hash == loaded.Info.Hash && replay.ReadPositions()[0].X == 50);
    }

    static void SteadyFramesMakeNoGarbage(Game<Tally> game)
    {
        using Match<Tally> match = game.Start(Setup);
        match.AddBot("dice");
        ExpectNoGarbage(() =>
        {
            Expect(match.Submit(stackalloc byte[] { 1 }) && match.Advance() && match.NextEvent(out _));
            Expect(match.Shown.Sums[0] > 0 && match.ReadPositions().Length == 1);
        });
    }

    static void FaultsLeaveTheReplayWhole(Game<Tally> game)
    {
        using Match<Tally> other = game.Start(Setup);
        (Action<Tally> Fault, string Words)[] faults =
        {
            (_ => throw new DivideByZeroException("out of cheese"), "DivideByZeroException: out of cheese"),
            (_ => other.Update(), "a callback can call only"),
            (_ => other.Dispose(), "cannot dispose"),
        };
        foreach ((Action<Tally> fault, string words) in faults)
        {
            using Match<Tally> match = game.Start(Setup);
            Tally.Fault = fault;
            while (match.Info.Turns < 30)
                match.Advance();
            Expect(Fails(ErrorCode.Callback, words, () => match.Advance()).InnerException != null);
            Expect(match.Info.Ending == Ending.Failed && match.Result.Contains("turn 30"));
            Tally.Fault = null;
            match.SaveReplay("failed.replay");
            Expect(Verify(game.OpenReplay("failed.replay")).Turns == 31);
        }
        Expect(other.Advance());
    }

    static void DesyncsAreFound(Game<Tally> game)
    {
        Expect(game.SyncTest(Setup, 100) == 100);
        Tally.Fault = tally => tally.Sums[0] += tally.Unsaved++;
        Fails(ErrorCode.Desync, "players.sum[0]", () => game.SyncTest(Setup, 100));

        // `check` gives these two folders to `phalanx bisect`.
        int runs = 0;
        Tally.Fault = tally => tally.Sums[1] += runs++;
        using Match<Tally> host = game.Host("127.0.0.1:0", Setup, new Options { Folder = "right" });
        using Match<Tally> guest = game.Join(host.Ticket, new Options { Folder = "wrong" });
        UpdateUntil(() => host.IsOver && guest.IsOver, host, guest);
        Expect(host.Info.DesyncTurn == 30 && guest.DesyncReports.Count == 1);
        Tally.Fault = null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Forget(Game<Tally> game) => game.Start(Setup).Advance();

    static void ForgottenMatchIsFreed(Game<Tally> game)
    {
        // Mono's collector may find a stale reference on the stack of a thread that is still alive.
        var thread = new Thread(() => Forget(game));
        thread.Start();
        thread.Join();
        UpdateUntil(() =>
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            return Tally.Alive == 0;
        });
    }

    static object abandoned;

    public static void AbandonMatch()
    {
        var game = new Game<Tally>("tally", Arrays, start => new Tally(start));
        Match<Tally> match = game.Host("127.0.0.1:0", new GameSetup { Players = 1, Rate = 120 }, new Options { Folder = "reloaded" });
        UpdateUntil(() => match.Info.Turns > 30, match);
        abandoned = (game, match);
    }

    // Unity's editor reloads scripts by unloading their domain. Only Mono can do that.
    public static void Reload()
    {
#pragma warning disable SYSLIB0024
        AppDomain scripts = AppDomain.CreateDomain("scripts");
        scripts.ExecuteAssembly(typeof(Tally).Assembly.Location, new[] { "abandon" });
        AppDomain.Unload(scripts);
#pragma warning restore SYSLIB0024
        using var game = new Game<Tally>("tally", Arrays, start => new Tally(start));
        Expect(abandoned == null && Verify(game.OpenReplay("reloaded/match.replay")).Turns > 20);
    }

    [DllImport("phalanx_c")] static extern int phx_fx_add(int a, int b);
    [DllImport("phalanx_c")] static extern int phx_fx_sub(int a, int b);
    [DllImport("phalanx_c")] static extern int phx_fx_mul(int a, int b);
    [DllImport("phalanx_c")] static extern int phx_fx_div(int a, int b);

    static void Numbers()
    {
        int[] values = { 0, 1, -1, 3, 65_536, -98_304, 123_456_789, -987_654, int.MaxValue, int.MinValue };
        foreach (int first in values)
        {
            foreach (int second in values)
            {
                (Fx a, Fx b) = (Fx.FromBits(first), Fx.FromBits(second));
                Expect((a + b).Bits == phx_fx_add(first, second) && (a - b).Bits == phx_fx_sub(first, second));
                Expect((a * b).Bits == phx_fx_mul(first, second) && (a / b).Bits == phx_fx_div(first, second));
            }
        }
        Expect(Fx.Sqrt(9) == 3 && Fx.Length(3, 4) == 5 && Fx.Sin(16_384) == Fx.One && Fx.Angle(5, 5) == 8192);
        Expect(new Rng(0).Next() == 0xe220a8397b1dcdaf && Fx.FromDouble(0.5).ToString() == "0.5");
    }
}
