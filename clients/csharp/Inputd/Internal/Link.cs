#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;

    /// <summary>One connection, and its two reliable streams.</summary>
    internal sealed class Link
    {
        private const int LeaveCopies = 3; // nothing acknowledges a leave
        private const int ReplayWindow = 64;

        private readonly Outlet _outlet;

        private readonly ByteQueue _received = new(); // of the frames not yet taken
        private long _have;
        private long _echo;
        private bool _owesAck;
        private ulong _newestCounter;
        private ulong _seenCounters = 1; // bit n is the newest less n; no down has the counter 0

        private readonly ByteQueue _backlog = new(); // of requests not yet acknowledged
        private long _acked;
        private long _sent;
        private long _firstWaitNs = Limits.FirstResendNs;
        private long _waitNs;

        public Link(Outlet outlet) => _outlet = outlet;

        public ulong Connection => _outlet.Connection;

        public long HeardNs { get; private set; }

        /// <summary>When to send requests again; never, if none is in flight.</summary>
        public long ResendNs { get; private set; } = long.MaxValue;

        /// <summary>Of the requests not yet acknowledged.</summary>
        public int BacklogBytes => _backlog.Count;

        /// <summary>Of the requests.</summary>
        public long AckedBytes => _acked;

        public Joiner Joiner { get; } = new();

        public Welcome? Welcome { get; set; }

        /// <summary>Null unless it is wanted, and the daemon has it.</summary>
        public PollSync? Sync { get; set; }

        /// <summary>Under a stepped clock, the last tick that has run.</summary>
        public long SteppedTick { get; set; } = -1;

        /// <summary>The last tick that a step has allowed.</summary>
        public long AllowedTick { get; set; } = -1;

        /// <summary>Returns whether the down was accepted.</summary>
        public bool Receive(long nowNs, Datagram datagram, DaemonClock clock)
        {
            if (!datagram.IsSignedBy(_outlet.Signer)) return false;
            var down = new Down(datagram.ReadBody());
            if (!Admit(datagram.Counter)) return false;
            if (datagram.Counter == _newestCounter) clock.Receive(nowNs, down);
            HeardNs = nowNs;
            _owesAck = true;
            _echo = Math.Max(_echo, down.Stamp);
            long roundTripNs = Math.Min(down.RoundTripNs, Limits.ForgetNs);
            _firstWaitNs = Math.Max(Limits.FirstResendNs, roundTripNs * 3 / 2);
            ReceiveAck(nowNs, down.Ack);
            ReceivePiece(down.Offset, down.Data);
            return true;
        }

        /// <summary>The frame holds until the next down is taken.</summary>
        public bool TryPopFrame(out ReadOnlySpan<byte> frame)
        {
            ReadOnlySpan<byte> bytes = _received.Bytes;
            bool isWhole = BinaryPrimitives.TryReadUInt16BigEndian(bytes, out ushort length)
                && bytes.Length >= sizeof(ushort) + length;
            frame = isWhole ? bytes.Slice(sizeof(ushort), length) : default;
            if (isWhole) _received.Drop(sizeof(ushort) + length);
            return isWhole;
        }

        /// <summary>Returns the length of the stream so far.</summary>
        public long Queue(ReadOnlySpan<byte> frame)
        {
            _backlog.Append(frame);
            return _acked + _backlog.Count;
        }

        public bool HasRoomFor(ReadOnlySpan<byte> frame) =>
            _backlog.Count + frame.Length <= Limits.BacklogBytes;

        /// <summary>Sends the ups that are due. New bytes take earlier ones along, as far as there is room.</summary>
        public void Flush(long nowNs)
        {
            long end = _acked + Math.Min(_backlog.Count, Limits.WindowBytes);
            bool isResend = nowNs >= ResendNs;
            if (isResend) Wait(nowNs, Math.Min(2 * _waitNs, Math.Max(Limits.MaxResendNs, _firstWaitNs)));
            else if (_sent == _acked && end > _sent) Wait(nowNs, _firstWaitNs);
            if (isResend || (_owesAck && end == _sent))
            {
                long oldestEnd = Math.Min(end, _acked + Limits.PieceBytes);
                _sent = Math.Max(_sent, oldestEnd);
                SendUp(_acked, oldestEnd);
            }
            while (_sent < end)
            {
                _sent = Math.Min(end, _sent + Limits.PieceBytes);
                SendUp(Math.Max(_acked, _sent - Limits.PieceBytes), _sent);
            }
        }

        public void Leave()
        {
            for (int copy = 0; copy < LeaveCopies; copy++) _outlet.SendLeave();
        }

        private void SendUp(long start, long end)
        {
            _owesAck = false;
            _outlet.SendUp(start, _have, _echo, _backlog.Bytes[(int)(start - _acked)..(int)(end - _acked)]);
        }

        private bool Admit(ulong counter)
        {
            if (counter > _newestCounter)
            {
                ulong ahead = counter - _newestCounter;
                _seenCounters = ahead < ReplayWindow ? _seenCounters << (int)ahead : 0;
                _newestCounter = counter;
            }
            ulong behind = _newestCounter - counter;
            if (behind >= ReplayWindow || (_seenCounters & (1UL << (int)behind)) != 0) return false;
            _seenCounters |= 1UL << (int)behind;
            return true;
        }

        private void ReceiveAck(long nowNs, long ack)
        {
            if (ack <= _acked || ack > _sent) return;
            _backlog.Drop((int)(ack - _acked));
            _acked = ack;
            if (_acked < _sent) Wait(nowNs, _firstWaitNs);
            else ResendNs = long.MaxValue;
        }

        // A piece beyond a hole is dropped, as it will come again.
        private void ReceivePiece(long offset, ReadOnlySpan<byte> data)
        {
            long known = _have - offset;
            if (known < 0 || known >= data.Length) return;
            _received.Append(data[(int)known..]);
            _have = offset + data.Length;
        }

        private void Wait(long nowNs, long waitNs) => (_waitNs, ResendNs) = (waitNs, nowNs + waitNs);
    }
}
