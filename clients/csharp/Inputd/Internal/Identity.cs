#nullable enable
namespace Inputd.Internal
{
    internal enum Role
    {
        Own,
        Watch,
    }

    /// <summary>Whom a client calls and as what, and so what a refusal means for its user.</summary>
    internal sealed class Identity
    {
        public Identity(DaemonAddress address, Role role, byte[]? key, bool wantsSync) =>
            (Address, Role, Key, WantsSync) = (address, role, key, wantsSync);

        public DaemonAddress Address { get; }

        public Role Role { get; }

        public byte[]? Key { get; }

        public bool WantsSync { get; }

        public ConnectException Unreachable(string cause) =>
            new(Address, ConnectFailure.Unreachable, cause);

        public ConnectException Refused(string reason, int? player)
        {
            (ConnectFailure failure, string cause) = reason switch
            {
                "key" when Key == null => (ConnectFailure.Key,
                    "the daemon needs a key. Pass it as `key`, or set INPUTD_KEY to it"),
                "key" => (ConnectFailure.Key,
                    "wrong key. Pass the daemon's as `key`, or set INPUTD_KEY to it"),
                "keyless" => (ConnectFailure.Key,
                    "a key was given, but the daemon has none. Give it the same, or give none"),
                "version" => (ConnectFailure.Version,
                    "the daemon speaks another version of the protocol. Update the older one"),
                "full" => (ConnectFailure.Full,
                    "the daemon is full, with no room for a client or no player left to own"),
                "owned" => (ConnectFailure.Owned,
                    $"player {player} is already owned by another game. Choose another, or watch"),
                "player" => (ConnectFailure.Player,
                    $"no such player: {player}. Players count from 1 to {Limits.Players}"),
                _ => (ConnectFailure.Other, $"refused: \"{reason}\""),
            };
            return new ConnectException(Address, failure, cause);
        }
    }
}
