// Plays the built-in RTS. The arguments are `bot`, `host FOLDER` or `join FOLDER TICKET`.
using System;
using System.Numerics;
using System.Threading;
using Phalanx;

static class Program
{
    static RtsMatch Open(string[] arguments)
    {
        var setup = new RtsSetup { Scenario = "battle", Units = 100, Rate = 60, TurnLimit = 240 };
        if (arguments.Length < 2)
        {
            var alone = RtsMatch.Start(setup);
            alone.AddBot("rush");
            return alone;
        }
        var options = new Options { Name = arguments[0], Folder = arguments[1], Predict = 8 };
        if (arguments[0] == "join")
            return RtsMatch.Join(arguments[2], options);
        var host = RtsMatch.Host("127.0.0.1:0", setup, options);
        Console.WriteLine(host.Ticket);
        return host;
    }

    // Stands in for the mouse: sends all of the player's units to the middle of the map.
    static bool Charge(RtsMatch match, Units units)
    {
        Span<uint> selected = stackalloc uint[256];
        int count = 0, me = match.Info.Player ?? -1;
        for (int row = 0; row < units.Count && count < selected.Length; row++)
        {
            if (units.Owners[row] == me)
                selected[count++] = units.Ids[row];
        }
        var middle = new Vector2(match.Map.Width, match.Map.Height) / 2;
        return match.Give(Order.AttackMove(middle), selected.Slice(0, count));
    }

    static void Main(string[] arguments)
    {
        using RtsMatch match = Open(arguments);
        bool hasCharged = false;
        while (!match.IsOver)
        {
            match.Update();
            while (match.NextEvent(out RtsEvent next))
            {
                if (next.Kind == EventKind.Died && next.IsNew)
                    Console.WriteLine($"unit {next.Unit} dies at {next.Position}");
            }
            Units units = match.ReadUnits(); // Draw `units.Positions` here.
            if (units.Count > 0 && !hasCharged)
                hasCharged = Charge(match, units);
            Thread.Sleep(8);
        }
        Console.WriteLine(match.Result);
    }
}
