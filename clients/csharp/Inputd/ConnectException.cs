#nullable enable
namespace Inputd
{
    using System.IO;
    using Inputd.Internal;

    /// <summary>Why a client could not connect.</summary>
    public enum ConnectFailure
    {
        /// <summary>Nobody is listening, the host is unknown, or the connection was lost.</summary>
        Unreachable,

        /// <summary>The keys differ, or only one side has one.</summary>
        Key,

        /// <summary>The daemon speaks another version of the protocol.</summary>
        Version,

        /// <summary>There is no room for another client, or no player left to own.</summary>
        Full,

        /// <summary>Another game owns the player.</summary>
        Owned,

        /// <summary>There is no such player.</summary>
        Player,

        /// <summary>A refusal that this client does not know. The message quotes it.</summary>
        Other,

        /// <summary>The game's own config cannot be read, or the daemon will not take it.</summary>
        Config,
    }

    /// <summary>The daemon refused the client, or could not be reached.</summary>
    public sealed class ConnectException : IOException
    {
        internal ConnectException(string place, ConnectFailure reason, string cause)
            : base(Wording.Printable($"{place}: {cause}")) => Reason = reason;

        public ConnectFailure Reason { get; }
    }
}
