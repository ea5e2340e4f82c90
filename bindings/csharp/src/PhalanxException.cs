using System;

namespace Phalanx
{
    /// <summary>The kind of a <see cref="PhalanxException"/>.</summary>
    public enum ErrorCode
    {
        /// <summary>An argument is null or out of range.</summary>
        Argument = -1,
        /// <summary>The match or the game was freed as the process began to exit.</summary>
        Handle = -2,
        /// <summary>A span is too short.</summary>
        Buffer = -3,
        /// <summary>A string has a null character, or half of a surrogate pair.</summary>
        Text = -4,
        /// <summary>A simulation cannot use a match or a game.</summary>
        InCallback = -5,
        /// <summary>A simulation threw. The inner exception is what it threw.</summary>
        Callback = -6,
        /// <summary>A command or a request cannot be taken now. The match is unharmed.</summary>
        Refused = -7,
        /// <summary>This kind of match or game cannot do that.</summary>
        Unsupported = -8,
        /// <summary>The setup, its rules or its logic have a mistake, or the game cannot run on a state.</summary>
        Setup = -9,
        /// <summary>A file cannot be read, written or played.</summary>
        File = -10,
        /// <summary>The match cannot be hosted or reached.</summary>
        Network = -11,
        /// <summary>The sync test failed, or a replay does not give the hashes that it recorded.</summary>
        Desync = -12,
        /// <summary>Phalanx has a bug.</summary>
        Internal = -13,
    }

    /// <summary>An error of the library. Its message names the cause.</summary>
    public sealed class PhalanxException : Exception
    {
        internal PhalanxException(ErrorCode code, string message, Exception cause) : base(message, cause) => Code = code;

        /// <summary>The kind of error.</summary>
        public ErrorCode Code { get; }
    }
}
