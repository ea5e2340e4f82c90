using System;

namespace Phalanx
{
    /// <summary>What an <see cref="RtsEvent"/> is, and which of its properties it has.</summary>
    public enum EventKind
    {
        /// <summary><c>Unit</c> was trained, summoned or begun.</summary>
        Spawned = 0,
        /// <summary><c>Unit</c> was finished.</summary>
        Built = 1,
        /// <summary><c>Unit</c> struck at <c>Other</c>.</summary>
        Fired = 2,
        /// <summary><c>Unit</c> took <c>Amount</c> of damage from <c>Other</c>.</summary>
        Hit = 3,
        /// <summary><c>Unit</c> died or ran out.</summary>
        Died = 4,
        /// <summary><c>Player</c> got <c>Amount</c> of the resource <c>Index</c>.</summary>
        Delivered = 5,
        /// <summary>An order of <c>Player</c> was refused for the reason in <c>Text</c>, perhaps by the worker <c>Unit</c>.</summary>
        Refused = 6,
        /// <summary><c>Player</c> lost or resigned.</summary>
        Defeated = 7,
        /// <summary>An aimed shot of <c>Player</c> ended at <c>Position</c>. <c>Amount</c> is 1 if it was seen to hit.</summary>
        Judged = 8,
        /// <summary><c>Unit</c> jumped.</summary>
        Teleported = 9,
        /// <summary><c>Unit</c> changed its stance.</summary>
        Changed = 10,
        /// <summary><c>Player</c> finished the research <c>Index</c>.</summary>
        Researched = 11,
        /// <summary><c>Unit</c> cast the ability <c>Index</c>, at <c>Other</c> or at <c>Position</c>.</summary>
        Cast = 12,
        /// <summary><c>Unit</c> got into <c>Other</c>.</summary>
        Entered = 13,
        /// <summary><c>Unit</c> got out.</summary>
        Unloaded = 14,
        /// <summary><c>Player</c> was paid for killing a <c>UnitType</c>.</summary>
        Rewarded = 15,
        /// <summary><c>Unit</c> got the status <c>Index</c>.</summary>
        Affected = 16,
        /// <summary>The logic took <c>Unit</c> out of the match, perhaps for the successor <c>Other</c>.</summary>
        Removed = 17,
        /// <summary>The logic gave <c>Player</c> the message in <c>Text</c>.</summary>
        Told = 18,
    }

    /// <summary>What is special about a unit.</summary>
    [Flags]
    public enum UnitState : byte
    {
        /// <summary>None of the others.</summary>
        None = 0,
        /// <summary>A building under construction.</summary>
        Unfinished = 1,
        /// <summary>A building or a deposit out of sight, as the viewer's team last saw it.</summary>
        Remembered = 2,
        /// <summary>A worker with a load.</summary>
        Carrying = 4,
    }

    /// <summary>What is special about a type of unit.</summary>
    [Flags]
    public enum Traits
    {
        /// <summary>None of the others.</summary>
        None = 0,
        /// <summary>The type is a building.</summary>
        Building = 1,
        /// <summary>The type is a deposit.</summary>
        Deposit = 2,
        /// <summary>The type gathers.</summary>
        Worker = 4,
        /// <summary>The type flies.</summary>
        Flies = 8,
    }

    /// <summary>What a team knows of a cell.</summary>
    public enum Visibility : byte
    {
        /// <summary>It has never seen it.</summary>
        Hidden,
        /// <summary>It has seen it, but does not now.</summary>
        Explored,
        /// <summary>It sees it now.</summary>
        Visible,
    }
}
