#nullable enable
namespace Inputd.Internal
{
    using System;

    /// <summary>Bytes in one block of memory, which grows to the most it has held.</summary>
    internal sealed class ByteQueue
    {
        private byte[] _array = new byte[2 * Limits.DatagramBytes];
        private int _start;

        public int Count { get; private set; }

        public Span<byte> Bytes => _array.AsSpan(_start, Count);

        /// <summary>For sockets: Mono's overloads that take a span make a copy.</summary>
        public ArraySegment<byte> Segment => new(_array, _start, Count);

        /// <summary>Adds so many bytes at the end, for the caller to fill.</summary>
        public Span<byte> Extend(int count)
        {
            if (_start + Count + count > _array.Length)
            {
                bool fits = 2 * (Count + count) <= _array.Length;
                byte[] array = fits ? _array : new byte[2 * (Count + count)];
                Bytes.CopyTo(array);
                (_array, _start) = (array, 0);
            }
            Count += count;
            return Bytes[^count..];
        }

        public void Append(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));

        public void Drop(int count) => (_start, Count) = (_start + count, Count - count);

        public void Clear() => (_start, Count) = (0, 0);
    }
}
