#nullable enable
namespace Inputd.Internal
{
    using System;

    /// <summary>Puts the parts of one stream together.</summary>
    internal sealed class Joiner
    {
        private ByteQueue? _parts;
        private long _sizeBytes; // goes on counting past the limit, where nothing is kept

        /// <summary>Returns whether that was the last part.</summary>
        public bool Add(Packed part, out ReadOnlySpan<byte> whole)
        {
            ReadOnlySpan<byte> data = part["data"].Bin;
            bool isLast = part["last"].IsTrue;
            _sizeBytes += data.Length;
            bool isWithinLimit = _sizeBytes <= Limits.JoinedBytes;
            _parts ??= new ByteQueue();
            if (isWithinLimit) _parts.Append(data);
            whole = _parts.Bytes;
            if (!isLast) return false;
            (_parts, _sizeBytes) = (null, 0);
            Packed.Require(isWithinLimit);
            return true;
        }
    }
}
