namespace Phalanx
{
    /// <summary>How far a match has come for this side.</summary>
    public enum Phase
    {
        /// <summary>The relay has not let this side in yet.</summary>
        Connecting = 0,
        /// <summary>Seats are empty or not ready.</summary>
        Lobby = 1,
        /// <summary>This side or another is loading.</summary>
        Loading = 2,
        /// <summary>This side has joined late, and runs fast until it reaches the others.</summary>
        CatchingUp = 3,
        /// <summary>This side can give commands.</summary>
        Playing = 4,
        /// <summary>This side runs the turns, and gives no commands.</summary>
        Watching = 5,
        /// <summary>The match has ended, and its files are being completed. Go on updating it.</summary>
        Closing = 6,
        /// <summary>The match is over, and <c>Ending</c> says why. A replay can still seek back.</summary>
        Over = 7,
    }

    /// <summary>Why a match is over.</summary>
    public enum Ending
    {
        /// <summary>The match is not over.</summary>
        None = 0,
        /// <summary>The game has decided it. <c>Winners</c> says who won.</summary>
        Decided = 1,
        /// <summary>It has reached its turn limit.</summary>
        TurnLimit = 2,
        /// <summary>The players' states differed. <see cref="Match.DesyncReports"/> names the evidence.</summary>
        Desync = 3,
        /// <summary>This side left, or the replay is of a match that was broken off.</summary>
        Left = 4,
        /// <summary>The connection, a file or the simulation failed. <see cref="Match.Result"/> says how.</summary>
        Failed = 5,
    }

    /// <summary>What an item of <see cref="News"/> is. Later versions may add more.</summary>
    public enum NewsKind
    {
        /// <summary><c>Player</c>, or a spectator, said <c>Text</c> under <c>Name</c>.</summary>
        Chat = 0,
        /// <summary><c>Player</c> is gone, for the reason in <c>Text</c>.</summary>
        Dropped = 1,
        /// <summary>This player has no pause left, or is defeated.</summary>
        PauseRefused = 2,
        /// <summary>The relay was lost, and the match goes on at another.</summary>
        RelayChanged = 3,
        /// <summary>The referee has refused one of this player's commands, for the reason in <c>Text</c>.</summary>
        CommandRefused = 4,
        /// <summary>The referee has healed a desync of this side. The report is in the <c>Folder</c>.</summary>
        DesyncHealed = 5,
        /// <summary>A file cannot be written in full, as <c>Text</c> says. The match goes on.</summary>
        FileIncomplete = 6,
        /// <summary>The bot of <c>Player</c> has failed for the reason in <c>Text</c>, and has resigned.</summary>
        BotForfeited = 7,
    }

    /// <summary>How sure an event is.</summary>
    public enum Certainty
    {
        /// <summary>The event is new, and has happened.</summary>
        Certain,
        /// <summary>The event is new, and rests on a guess. One with the same id will confirm or cancel it.</summary>
        Predicted,
        /// <summary>The predicted event has happened.</summary>
        Confirmed,
        /// <summary>The predicted event has not happened.</summary>
        Cancelled,
    }
}
