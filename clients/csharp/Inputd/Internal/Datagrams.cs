#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;

    internal enum DatagramKind : byte { Hello = 1, Challenge, Join, Refusal, Down, Up, Leave }

    /// <summary>A datagram that has arrived. Nothing in it is to be trusted yet.</summary>
    internal readonly ref struct Datagram
    {
        public const ushort Magic = 0x4944;
        public const byte Version = 1;
        private const int EnvelopeBytes = 20;

        private readonly ReadOnlySpan<byte> _bytes;

        public Datagram(ReadOnlySpan<byte> bytes) => _bytes = bytes;

        /// <summary>Ask this first. A refusal reads the same in every version.</summary>
        public bool HasEnvelope =>
            _bytes.Length is > EnvelopeBytes + Signer.MacBytes and <= Limits.DatagramBytes
            && BinaryPrimitives.ReadUInt16BigEndian(_bytes) == Magic
            && (_bytes[2] == Version || Kind == DatagramKind.Refusal);

        public DatagramKind Kind => (DatagramKind)_bytes[3];

        public ulong Connection => BinaryPrimitives.ReadUInt64BigEndian(_bytes[4..]);

        public ulong Counter => BinaryPrimitives.ReadUInt64BigEndian(_bytes[12..]);

        public Packed ReadBody() => Packed.ReadMap(_bytes[EnvelopeBytes..^Signer.MacBytes]);

        public bool IsSignedBy(Signer signer) => signer.IsAuthentic(_bytes);
    }

    /// <summary>The body of a down.</summary>
    internal readonly ref struct Down
    {
        public readonly long Offset;
        public readonly long Ack;
        public readonly long RoundTripNs;
        public readonly long Stamp;
        public readonly long TimeNs;
        public readonly bool IsRunning;
        public readonly ReadOnlySpan<byte> Data;

        public Down(Packed body)
        {
            Offset = body["offset"].Int;
            Ack = body["ack"].Int;
            RoundTripNs = body["round_trip_ns"].Int;
            Stamp = body["stamp"].Int;
            TimeNs = body["time_ns"].Int;
            IsRunning = body["running"].Bool;
            Data = body["data"].Bin;
            Packed.Require(Data.Length <= Limits.PieceBytes);
        }
    }

    /// <summary>Writes and sends the datagrams of one connection id, under one key.</summary>
    internal sealed class Outlet
    {
        private static readonly byte[] Padding = new byte[Limits.HelloBytes];

        private readonly Packer _packer = new();
        private readonly Action<ArraySegment<byte>> _send;
        private ulong _counter;

        public Outlet(ulong connection, Signer signer, Action<ArraySegment<byte>> send) =>
            (Connection, Signer, _send) = (connection, signer, send);

        public ulong Connection { get; }

        public Signer Signer { get; }

        public void SendHello()
        {
            Start(DatagramKind.Hello, 0).Field("padding", Padding);
            Finish();
        }

        public void SendJoin(byte[] cookie, Role role, int? player, ulong? resume, string[]? features, bool bringsConfig)
        {
            Start(DatagramKind.Join, 0)
                .Field("cookie", cookie)
                .Field("role", role == Role.Own ? "own" : "watch")
                .Field("player", player)
                .Field("resume", resume)
                .Field("features", features)
                .Switch("config", bringsConfig);
            Finish();
        }

        public void SendUp(long offset, long ack, long echo, ReadOnlySpan<byte> data)
        {
            Start(DatagramKind.Up, ++_counter)
                .Field("offset", offset)
                .Field("ack", ack)
                .Field("echo", echo)
                .Field("data", data);
            Finish();
        }

        public void SendLeave()
        {
            Start(DatagramKind.Leave, ++_counter);
            Finish();
        }

        private Packer Start(DatagramKind kind, ulong counter)
        {
            _packer.Written.Clear();
            _packer.Raw(Datagram.Magic, 2);
            _packer.Raw(Datagram.Version, 1);
            _packer.Raw((byte)kind, 1);
            _packer.Raw(Connection, 8);
            _packer.Raw(counter, 8);
            return _packer.Map();
        }

        private void Finish()
        {
            _packer.Written.Append(Signer.Mac(_packer.Written.Bytes));
            _send(_packer.Written.Segment);
        }
    }
}
