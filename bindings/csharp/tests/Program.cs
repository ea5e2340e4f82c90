// The tests are a plain program, so that they need no package and run on Mono too. It runs in an empty folder.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Phalanx;

static class Program
{
    public static void Expect(bool condition, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (!condition)
            throw new InvalidOperationException($"{file}:{line}: the expectation failed");
    }

    public static PhalanxException Fails(ErrorCode code, string words, Action action)
    {
        PhalanxException error = Throws<PhalanxException>(action);
        return error.Code == code && error.Message.Contains(words)
            ? error : throw new InvalidOperationException($"expected {code} with \"{words}\", not {error.Code}", error);
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T error) { return error; }
        throw new InvalidOperationException($"expected a {typeof(T).Name}");
    }

    public static void UpdateUntil(Func<bool> isDone, params Match[] matches)
    {
        for (int frames = 0; !isDone(); frames++, Thread.Sleep(2))
        {
            Expect(frames < 20_000);
            foreach (Match match in matches)
                match.Update();
        }
    }

    // Plays a replay to its end, which checks its hashes.
    public static MatchInfo Verify(Match replay)
    {
        using (replay)
        {
            replay.Seek(int.MaxValue);
            Expect(replay.IsOver && replay.Info.Turns == replay.Info.Length);
            return replay.Info;
        }
    }

    public static void ExpectNoGarbage(Action frame)
    {
        for (int count = 0; count < 50; count++)
            frame();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int count = 0; count < 200; count++)
            frame();
        long after = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(new byte[100]);
        Expect(after == before && GC.GetAllocatedBytesForCurrentThread() > after);
    }

    static void Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "layout":
                Layout.Print();
                break;
            case "exit":
            case "crash":
                RtsTests.EndInMatch(arguments[0]);
                break;
            case "abandon":
                OwnGameTests.AbandonMatch();
                break;
            case "reload":
                OwnGameTests.Reload();
                break;
            default:
                RtsTests.Run(hub: arguments[0]);
                OwnGameTests.Run();
                break;
        }
    }
}
