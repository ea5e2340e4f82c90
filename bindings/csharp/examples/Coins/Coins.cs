// A simulation of your own: runners race for coins.
using System;
using System.Runtime.InteropServices;
using Phalanx;

sealed class Coins : ISimulation, IBot
{
    static readonly StateArray<Rng> RngArray = new("rng");
    static readonly StateArray<Fx> CoinArray = new("coin"), GoalArray = new("runners.goal");
    static readonly StateArray<Fx> XArray = new("runners.x", Role.X), YArray = new("runners.y", Role.Y);
    static readonly StateArray<int> ScoreArray = new("runners.score");
    public static readonly StateArray[] Arrays = { RngArray, CoinArray, GoalArray, XArray, YArray, ScoreArray };

    Rng rng;
    readonly Fx[] coin = { 5, 5 }, goal, x, y;
    readonly int[] score;

    public Coins(Start start)
    {
        (rng, score) = (new Rng(start.Seed), new int[start.Players]);
        (goal, x, y) = (new Fx[2 * start.Players], new Fx[start.Players], new Fx[start.Players]);
    }

    // The command that runs for the coin.
    public ReadOnlySpan<byte> RunForCoin => MemoryMarshal.AsBytes<Fx>(coin);

    public void Step(Turn turn)
    {
        for (int index = 0; index < turn.CommandCount; index++)
        {
            Command command = turn.GetCommand(index);
            if (command.Data.Length == 8) // Any player can send any bytes.
                command.Data.CopyTo(MemoryMarshal.AsBytes(goal.AsSpan(2 * command.Player, 2)));
        }
        for (int seat = 0; seat < score.Length; seat++)
        {
            x[seat] += (goal[2 * seat] - x[seat]) / 4;
            y[seat] += (goal[2 * seat + 1] - y[seat]) / 4;
            if (Fx.Length(x[seat] - coin[0], y[seat] - coin[1]) > Fx.Half)
                continue;
            (coin[0], coin[1]) = (rng.Between(0, 9), rng.Between(0, 9));
            turn.Emit(kind: seat, key: 0);
            if (++score[seat] == 3)
                turn.Finish(SeatSet.Of(seat));
        }
    }

    public void Save(StateWriter state)
    {
        state.Write(RngArray, rng);
        state.Write(CoinArray, coin);
        state.Write(GoalArray, goal);
        state.Write(XArray, x);
        state.Write(YArray, y);
        state.Write(ScoreArray, score);
    }

    public void Load(StateReader state)
    {
        rng = state.Read(RngArray);
        state.Read(CoinArray, coin);
        state.Read(GoalArray, goal);
        state.Read(XArray, x);
        state.Read(YArray, y);
        state.Read(ScoreArray, score);
    }

    // Plays a seat in the sync test, or against the player.
    public void Act(BotTurn turn, ref Rng dice)
    {
        if (dice.Below(8) == 0)
            turn.Submit(RunForCoin);
    }
}
