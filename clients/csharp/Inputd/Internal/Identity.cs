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
        public Identity(DaemonAddress address, Role role, byte[]? key, bool wantsSync, byte[]? config = null) =>
            (Address, Role, Key, WantsSync, Config) = (address, role, key, wantsSync, config);

        public DaemonAddress Address { get; }

        public Role Role { get; }

        public byte[]? Key { get; }

        public bool WantsSync { get; }

        /// <summary>The frames that bring the game's own config, if it has one.</summary>
        public byte[]? Config { get; }

        public ConnectException Unreachable(string cause) => Failed(ConnectFailure.Unreachable, cause);

        public ConnectException Failed(ConnectFailure reason, string cause) => new(Address.ToString(), reason, cause);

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
                "config" => (ConnectFailure.Config, "only a game that owns a player may bring a config"),
                _ => (ConnectFailure.Other, $"refused: \"{reason}\""),
            };
            return Failed(failure, cause);
        }
    }
}
