using System;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Threading;
using Phalanx;
using static Program;

static class RtsTests
{
    public static void Run(string hub)
    {
        PlaysSavesAndSeeks();
        BadInputLeavesTheReplayWhole();
        SteadyFramesMakeNoGarbage();
        LobbyCodeAndRejoining(hub);
    }

    static int Find(RtsMatch match, int owner, Traits traits)
    {
        Units units = match.ReadUnits();
        return Enumerable.Range(0, units.Count)
            .Where(row => units.Owners[row] == owner && match.Map.Types[units.Types[row]].Traits.HasFlag(traits))
            .DefaultIfEmpty(-1).First();
    }

    static void PlaysSavesAndSeeks()
    {
        using var match = RtsMatch.Start(new RtsSetup { TurnLimit = 300 }, new Options { Name = "Grüße" });
        match.AddBot("boom");
        Units units = match.ReadUnits();
        int worker = Find(match, 0, Traits.Worker), home = Find(match, 0, Traits.Building);
        int cell = (int)units.Positions[worker].Y * match.Map.Width + (int)units.Positions[worker].X;
        Expect(match.ReadFog()[cell] == Visibility.Visible && !match.Map.Cells[cell].IsBlocked);
        Expect(match.Map.Cells.ToArray().Any(ground => ground.IsBlocked) && Find(match, 1, Traits.Building) == -1);
        uint stock = match.Economy.Value.Stock(0), walker = units.Ids[worker];
        Vector2 goal = units.Positions[worker] + new Vector2(0, 3);
        Expect(match.Give(Order.Train("worker"), units.Ids.Slice(home, 1)));
        Expect(match.Give(Order.Train("worker"), units.Ids.Slice(worker, 1)));
        Expect(match.Give(Order.Move(goal).Queued(), units.Ids.Slice(worker, 1)));
        Expect(match.Advance() && match.NextEvent(out RtsEvent refusal) && refusal.Kind == EventKind.Refused && refusal.Text != "");
        Expect(match.Economy.Value.Stock(0) < stock && match.GetViewJson().Contains("\"queue\":[\"worker\"]"));
        Expect(match.GetRulesJson().Length > 1024);
        while (match.Info.Turns < 200)
            match.Advance();
        Expect(Vector2.Distance(match.ReadUnits().Positions[units.Ids.IndexOf(walker)], goal) < 1.5f);

        ulong hashAt200 = match.Info.Hash;
        match.Save("skirmish.save");
        using var loaded = RtsMatch.Load("skirmish.save");
        while (match.Advance())
            loaded.Advance();
        Expect(loaded.Info.Hash == match.Info.Hash && loaded.Info.Ending == Ending.TurnLimit);
        loaded.SaveReplay("skirmish.replay");
        using var replay = RtsMatch.OpenReplay("skirmish.replay");
        replay.Seek(300);
        replay.Seek(200);
        Expect(replay.Info.Hash == hashAt200 && replay.GetSeat(0).Name == "Grüße" && Find(replay, 0, Traits.Building) >= 0);
        replay.Watch(1);
        Expect(Find(replay, 0, Traits.Building) == -1);
        replay.Speed = 64;
        UpdateUntil(() => replay.IsOver, replay);
        Expect(replay.Info.Hash == match.Info.Hash);
    }

    static void BadInputLeavesTheReplayWhole()
    {
        var setup = new RtsSetup { Scenario = "three.toml", Players = 1 };
        setup.Files["three.toml"] = Encoding.UTF8.GetBytes("[[army]]\nplayer = 0\ntype = \"soldier\"\ncount = 3\nat = [64, 64]\n");
        var match = RtsMatch.Start(setup);
        match.Advance();
        Fails(ErrorCode.Argument, "`setup` is null", () => RtsMatch.Start(null));
        Fails(ErrorCode.Argument, "`ticket` is null", () => RtsMatch.Join(null));
        Fails(ErrorCode.Argument, "`path` is null", () => match.Save(null));
        Fails(ErrorCode.Argument, "unknown order", () => match.Give(default, default));
        Fails(ErrorCode.Argument, "finite", () => match.Give(Order.Move(new Vector2(float.NaN)), default));
        Fails(ErrorCode.Argument, "`type`", () => match.Give(Order.Train(new string('x', 999)), default));
        Fails(ErrorCode.Text, "surrogate", () => match.Save("\ud800"));
        Fails(ErrorCode.Text, "null character", () => match.Save("cut\0short"));
        Fails(ErrorCode.File, "missing.replay", () => RtsMatch.OpenReplay("missing.replay"));
        Fails(ErrorCode.Unsupported, "not online", () => match.Chat("hello"));
        match.Advance();
        match.SaveReplay("mistakes.replay");
        Expect(Verify(RtsMatch.OpenReplay("mistakes.replay")).Hash == match.Info.Hash);
        ReadOnlySpan<int> hp = match.ReadUnits().Hp;
        match.Dispose();
        match.Dispose();
        Throws<ObjectDisposedException>(() => match.Update());
        Expect(hp.Length == 3 && hp[2] > 0);
    }

    static void SteadyFramesMakeNoGarbage()
    {
        using var match = RtsMatch.Start(new RtsSetup { Scenario = "battle", Units = 400, Rate = 5 });
        match.AddBot("rush");
        match.Paused = true;
        int events = 0;
        void Frame()
        {
            match.Update();
            match.Advance();
            while (match.NextEvent(out RtsEvent next))
                events += next.IsNew ? 1 : 0;
            Units units = match.ReadUnits();
            if (!match.IsOver)
                match.Give(Order.Hold(), units.Ids.Slice(0, units.Owners[0] == 0 ? 1 : 0));
            _ = (match.ReadFog().Length, match.Economy, match.NextNews(out _));
        }
        // The arrays grow as the enemy comes into sight.
        while (events < 200 && !match.IsOver)
            Frame();
        events = 0;
        ExpectNoGarbage(Frame);
        Expect(events > 0);
    }

    static void LobbyCodeAndRejoining(string hub)
    {
        var blue = new Options { Name = "blue", Folder = "blue", Hub = hub, Ready = false };
        using var host = RtsMatch.Host("127.0.0.1:0", new RtsSetup { Rate = 120 }, new Options { Folder = "red", Hub = hub, Predict = 8 });
        UpdateUntil(() => host.Code != null, host);
        Expect(host.GetSeat(1) == null && !host.Give(Order.Stop(), default));
        var guest = RtsMatch.Join(host.Code, blue);
        UpdateUntil(() => host.GetSeat(1) != null && guest.Info.Phase == Phase.Lobby, host, guest);
        guest.Chat("<b>grüß dich</b>");
        News news = null;
        UpdateUntil(() => host.NextNews(out news), host, guest);
        Expect(news.Kind == NewsKind.Chat && news.Name == "blue" && news.Text == "<b>grüß dich</b>" && !host.GetSeat(1).Ready);
        (blue.Ready, blue.Team) = (true, 3);
        guest.SetProfile(blue);
        UpdateUntil(() => guest.Info.Turns > 20, host, guest);
        Expect(host.GetSeat(1).Team == 3);

        // This is what a scene does as it is reloaded.
        guest.Dispose();
        Expect(Verify(RtsMatch.OpenReplay("blue/match.replay")).Turns > 0);
        UpdateUntil(() => host.NextNews(out news) && news.Kind == NewsKind.Dropped, host);
        using var back = RtsMatch.Join(host.Code, blue);
        UpdateUntil(() => back.Info.Phase == Phase.Playing, host, back);
        back.Resign();
        UpdateUntil(() => host.IsOver && back.IsOver, host, back);
        Expect(host.Info.Winners.Contains(0) && host.Info.Hash == back.Info.Hash && File.Exists(host.ReplayPath));
    }

    // `check` then verifies that the replay has its end.
    public static void EndInMatch(string how)
    {
        var host = RtsMatch.Host("127.0.0.1:0", new RtsSetup { Rate = 120 }, new Options { Folder = how });
        host.AddBot("idle");
        UpdateUntil(() => host.Info.Turns > 30, host);
        if (how == "crash")
            throw new InvalidOperationException("a bug in the game");
        // As with SIGTERM, the frame loop goes on while the process exits.
        new Thread(() => Environment.Exit(0)).Start();
        UpdateUntil(() => host.IsOver, host);
        Thread.Sleep(Timeout.Infinite);
    }
}
