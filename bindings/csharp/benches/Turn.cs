// What bindings/c/benches/turn.rs does, from C#. bindings/c/benches/run compares them.
using System;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using Phalanx;

static class Program
{
    const int Turns = 99, Rounds = 12;

    static ulong ReadAll(Units units, Span<Vector2> instances)
    {
        ReadOnlySpan<Vector2> positions = units.Positions, facings = units.Facings;
        ReadOnlySpan<byte> owners = units.Owners, types = units.Types;
        ReadOnlySpan<UnitState> states = units.States;
        ReadOnlySpan<uint> ids = units.Ids;
        ReadOnlySpan<int> hp = units.Hp;
        ulong sum = 0;
        for (int row = 0; row < ids.Length; row++)
        {
            instances[2 * row] = positions[row];
            instances[2 * row + 1] = facings[row];
            sum += (ulong)ids[row] + (uint)hp[row] + owners[row] + types[row] + (byte)states[row];
        }
        return sum;
    }

    static void Main(string[] arguments)
    {
        using var match = RtsMatch.OpenReplay(arguments[0]);
        match.Paused = true;
        long[] best = Enumerable.Repeat(long.MaxValue, Turns).ToArray();
        var instances = new Vector2[2 * 10_000];
        ulong sum = 0;
        for (int round = 0; round < Rounds; round++)
        {
            match.Seek(0);
            for (int turn = 0; turn < Turns; turn++)
            {
                long began = Stopwatch.GetTimestamp();
                match.Advance();
                sum += ReadAll(match.ReadUnits(), instances);
                best[turn] = Math.Min(best[turn], Stopwatch.GetTimestamp() - began);
            }
        }
        foreach (uint bits in MemoryMarshal.Cast<Vector2, uint>(instances))
            sum += bits;
        Console.WriteLine(FormattableString.Invariant($"{best.Sum() * 1e6 / Stopwatch.Frequency / Turns:F1} {sum}"));
    }
}
