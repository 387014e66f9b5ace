#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;
    using Inputd.Internal;

    /// <summary>A client whose datagrams and clock are in the test's hands.</summary>
    internal sealed class Rig : ITransport
    {
        private readonly List<byte[]> _sent = new();
        private readonly Session _session;
        private long _nowNs = Times.SecondNs;
        private (long AtNs, byte[] Datagram)? _coming;

        private Rig(ulong firstId, string? key, int? player, bool watches, bool sync, string? config)
        {
            var identity = new Identity(
                DaemonAddress.Parse("127.0.0.1"),
                watches ? Role.Watch : Role.Own,
                Keys.Find(key),
                sync,
                config == null ? null : GameConfig.ToFrames("inputd.toml", Encoding.UTF8.GetString(Puppet.FromHex(config))));
            _session = new Session(_nowNs, identity, player, () => firstId++, bytes => _sent.Add(bytes.ToArray()));
            Flush();
        }

        public long NowNs => _nowNs;

        public bool IsReady => _session.IsReady;

        public ConnectFailure? Refusal => _session.Refusal?.Reason;

        public static Rig Start(
            ulong firstId, string? key, int? player = 1, bool watches = false, bool sync = false, string? config = null) =>
            new(firstId, key, player, watches, sync, config);

        public InputdClient Client() => new(_session, () => _nowNs, this);

        public void Receive(byte[] datagram)
        {
            _session.Receive(_nowNs, datagram);
            Flush();
        }

        /// <summary>It arrives so much later, if a poll is waiting by then.</summary>
        public void Expect(int milliseconds, byte[] datagram) =>
            _coming = (_nowNs + milliseconds * Times.MillisecondNs, datagram);

        public void Exchange()
        {
            if (_coming is var (atNs, datagram) && atNs <= _nowNs)
            {
                _coming = null;
                _session.Receive(_nowNs, datagram);
            }
            Flush();
        }

        public void Doze(long durationNs) => _nowNs = Math.Min(_nowNs + durationNs, _coming?.AtNs ?? long.MaxValue);

        public void Dispose()
        {
        }

        /// <summary>Many copies of a short message, which would be slow to send one by one.</summary>
        public void Flood(byte[] message, int copies, ulong connection, long offset)
        {
            byte[] frame = new byte[] { 0, (byte)message.Length }.Concat(message).ToArray();
            byte[] piece = Enumerable.Repeat(frame, 10).SelectMany(bytes => bytes).ToArray();
            for (long count = 0; count * 10 < copies; count++)
            {
                var down = new Packer();
                down.Raw(0x49440105, 4);
                down.Raw(connection, 8);
                down.Raw(1000 + (ulong)count, 8);
                down.Map().Field("offset", offset + count * piece.Length).Field("data", piece);
                foreach (string key in new[] { "ack", "round_trip_ns", "stamp", "time_ns" }) down.Field(key, 0L);
                down.Field("running", false).Written.Append(new byte[Signer.MacBytes]);
                _session.Receive(_nowNs, down.Written.Bytes);
            }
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

        public byte[][] PopSent()
        {
            byte[][] sent = _sent.ToArray();
            _sent.Clear();
            return sent;
        }

        private void Flush() => _session.Flush(_nowNs, _nowNs);
    }
}
