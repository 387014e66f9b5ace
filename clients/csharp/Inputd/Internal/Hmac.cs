#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;

    /// <summary>
    /// HMAC-SHA-256 (RFC 2104, FIPS 180-4) for a key of at most 64 bytes. The platform's makes
    /// garbage for every datagram on Mono, which Unity runs on.
    /// </summary>
    internal sealed class Hmac
    {
        public const int HashBytes = 32;
        private const int BlockBytes = 64;

        private static readonly uint[] FirstState =
        {
            0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
            0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
        };

        private static readonly uint[] RoundConstants =
        {
            0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
            0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
            0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
            0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
            0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
            0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
            0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
            0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
            0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
            0xc67178f2,
        };

        private readonly byte[] _key = new byte[BlockBytes];
        private readonly byte[] _block = new byte[BlockBytes];
        private readonly uint[] _state = new uint[8];
        private readonly uint[] _schedule = new uint[64];

        public Hmac(byte[] key) => key.CopyTo(_key, 0);

        public void Compute(ReadOnlySpan<byte> message, Span<byte> hash)
        {
            HashAfterKey(0x36, message, hash);
            HashAfterKey(0x5c, hash, hash);
        }

        private static uint Rotate(uint word, int bits) => (word >> bits) | (word << (32 - bits));

        private void HashAfterKey(byte pad, ReadOnlySpan<byte> message, Span<byte> hash)
        {
            long bits = 8L * (BlockBytes + message.Length);
            FirstState.CopyTo(_state, 0);
            for (int at = 0; at < BlockBytes; at++) _block[at] = (byte)(_key[at] ^ pad);
            Compress(_block);
            for (; message.Length >= BlockBytes; message = message[BlockBytes..]) Compress(message);

            Array.Clear(_block, 0, BlockBytes);
            message.CopyTo(_block);
            _block[message.Length] = 0x80;
            if (message.Length >= BlockBytes - sizeof(long))
            {
                Compress(_block);
                Array.Clear(_block, 0, BlockBytes);
            }
            BinaryPrimitives.WriteInt64BigEndian(_block.AsSpan(BlockBytes - sizeof(long)), bits);
            Compress(_block);

            for (int at = 0; at < _state.Length; at++)
            {
                BinaryPrimitives.WriteUInt32BigEndian(hash[(4 * at)..], _state[at]);
            }
        }

        // The letters are the standard's.
        private void Compress(ReadOnlySpan<byte> block)
        {
            uint[] w = _schedule, s = _state;
            uint a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
            unchecked
            {
                for (int t = 0; t < 16; t++)
                {
                    w[t] = BinaryPrimitives.ReadUInt32BigEndian(block[(4 * t)..]);
                }
                for (int t = 16; t < 64; t++)
                {
                    uint x = w[t - 15], y = w[t - 2];
                    w[t] = w[t - 16] + (Rotate(x, 7) ^ Rotate(x, 18) ^ (x >> 3))
                        + w[t - 7] + (Rotate(y, 17) ^ Rotate(y, 19) ^ (y >> 10));
                }
                for (int t = 0; t < 64; t++)
                {
                    uint t1 = h + (Rotate(e, 6) ^ Rotate(e, 11) ^ Rotate(e, 25))
                        + ((e & f) ^ (~e & g)) + RoundConstants[t] + w[t];
                    uint t2 = (Rotate(a, 2) ^ Rotate(a, 13) ^ Rotate(a, 22))
                        + ((a & b) ^ (a & c) ^ (b & c));
                    (h, g, f, e, d, c, b, a) = (g, f, e, d + t1, c, b, a, t1 + t2);
                }
                (s[0], s[1], s[2], s[3]) = (s[0] + a, s[1] + b, s[2] + c, s[3] + d);
                (s[4], s[5], s[6], s[7]) = (s[4] + e, s[5] + f, s[6] + g, s[7] + h);
            }
        }
    }
}
