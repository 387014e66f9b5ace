#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Inputd.Internal;

    /// <summary>A client whose datagrams and clock are in the test's hands.</summary>
    internal sealed class Rig
    {
        private readonly List<byte[]> _sent = new();
        private readonly Session _session;
        private long _nowNs = Times.SecondNs;

        private Rig(ulong firstId, string? key, int? player, bool watches)
        {
            var identity = new Identity(
                DaemonAddress.Parse("127.0.0.1"), watches ? Role.Watch : Role.Own, Keys.Find(key));
            _session = new Session(_nowNs, identity, player, () => firstId++, bytes => _sent.Add(bytes.ToArray()));
            Flush();
        }

        public bool IsReady => _session.IsReady;

        public static Rig Start(ulong firstId, string? key, int? player = 1, bool watches = false) =>
            new(firstId, key, player, watches);

        public InputdClient Client() => new(_session, () => _nowNs, transport: null);

        public void Receive(byte[] datagram)
        {
            _session.Receive(_nowNs, datagram);
            Flush();
        }

        public void Wait(int milliseconds)
        {
            for (int passed = 0; passed < milliseconds; passed++) Freeze(1).Flush();
        }

        public Rig Freeze(int milliseconds)
        {
            _nowNs += milliseconds * Times.MillisecondNs;
            return this;
        }

        public byte[][] TakeSent()
        {
            byte[][] sent = _sent.ToArray();
            _sent.Clear();
            return sent;
        }

        private void Flush() => _session.Flush(_nowNs, _nowNs);
    }
}
