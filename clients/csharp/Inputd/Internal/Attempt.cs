#nullable enable
namespace Inputd.Internal
{
    using System;

    /// <summary>A handshake: hellos until a challenge comes, then joins until a down does.</summary>
    internal sealed class Attempt
    {
        private static readonly string[] Features = { "game" };

        private readonly Identity _identity;
        private readonly Action<ArraySegment<byte>> _send;
        private byte[] _cookie = Array.Empty<byte>();
        private Outlet _outlet;

        public Attempt(
            ulong connection, Identity identity, Action<ArraySegment<byte>> send, long sendNs)
        {
            (Connection, _identity, _send, SendNs) = (connection, identity, send, sendNs);
            _outlet = NewOutlet();
        }

        public ulong Connection { get; }

        public long SendNs { get; private set; }

        /// <summary>From the challenge on, the connection that the daemon is about to accept.</summary>
        public Link? Link { get; private set; }

        public void ReceiveChallenge(long nowNs, Datagram datagram)
        {
            if (Link != null || !datagram.IsSignedBy(_outlet.Signer)) return;
            ReadOnlySpan<byte> cookie = datagram.ReadBody()["cookie"].Bin;
            Packed.Require(cookie.Length is >= 1 and <= Limits.CookieBytes);
            _cookie = cookie.ToArray();
            _outlet = NewOutlet();
            Link = new Link(_outlet);
            SendNs = nowNs;
        }

        public void Flush(long nowNs, int? player, ulong? resume)
        {
            if (nowNs < SendNs) return;
            SendNs = nowNs + Limits.HandshakeResendNs;
            if (Link == null) _outlet.SendHello();
            else _outlet.SendJoin(_cookie, _identity.Role, player, resume, Features, _identity.Config != null);
        }

        private Outlet NewOutlet() =>
            new(Connection, new Signer(_identity.Key, Connection, _cookie), _send);
    }
}
