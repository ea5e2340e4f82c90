// Joins any match of the RTS, plays it to the end, and prints the final hash. The arguments are `TICKET [NAME]`.
using System;
using System.Numerics;
using System.Threading;
using Phalanx;

static class Program
{
    static int Main(string[] arguments)
    {
        using var match = RtsMatch.Join(arguments[0], new Options { Name = arguments.Length > 1 ? arguments[1] : "csharp" });
        for (int nextOrder = 0; !match.IsOver; Thread.Sleep(8))
        {
            match.Update();
            MatchInfo info = match.Info;
            Units units = match.ReadUnits();
            // Every 20 turns, one of the player's units takes a few steps.
            int row = info.Player is int me ? units.Owners.IndexOf((byte)me) : -1;
            if (row >= 0 && info.Turns >= nextOrder)
            {
                match.Give(Order.Move(units.Positions[row] + new Vector2(2, 0)), units.Ids.Slice(row, 1));
                nextOrder = info.Turns + 20;
            }
        }
        Console.WriteLine($"{match.Info.ConfirmedTurns} turns, final hash {match.Info.Hash:x16}");
        return match.Info.Ending is Ending.Decided or Ending.TurnLimit ? 0 : 1;
    }
}
