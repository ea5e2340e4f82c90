// Runs the coins game. The arguments are `test`, `host FOLDER` or `join FOLDER TICKET`.
using System;
using System.Numerics;
using System.Threading;
using Phalanx;

static class Program
{
    static void Main(string[] arguments)
    {
        using var game = new Game<Coins>("coins", Coins.Arrays, start => new Coins(start));
        var setup = new GameSetup { Players = 2, Rate = 60 };
        if (arguments.Length < 2)
        {
            Console.WriteLine($"{game.SyncTest(setup, 1000)} turns are deterministic");
            return;
        }
        var options = new Options { Name = arguments[0], Folder = arguments[1], Predict = 8 };
        bool isHost = arguments[0] == "host";
        using Match<Coins> match = isHost ? game.Host("127.0.0.1:0", setup, options) : game.Join(arguments[2], options);
        if (isHost)
            Console.WriteLine(match.Ticket);
        while (!match.IsOver)
        {
            match.Update();
            while (match.NextEvent(out GameEvent next))
            {
                if (next.IsNew)
                    Console.WriteLine($"player {next.Kind} takes the coin");
            }
            if (match.Shown is Coins shown)
                match.Submit(shown.RunForCoin); // A real game would take this from the mouse.
            ReadOnlySpan<Vector3> runners = match.ReadPositions(); // Draw `match.Shown` and `runners` here.
            Thread.Sleep(8);
        }
        Console.WriteLine(match.Result);
    }
}
