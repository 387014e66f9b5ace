#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;
    using System.Linq;
    using System.Security.Cryptography;
    using System.Text;

    internal static class Keys
    {
        private const int KeyBytes = 32;

        /// <summary>The key that was given, or else the environment's, or null.</summary>
        public static byte[]? Find(string? text)
        {
            if (string.IsNullOrEmpty(text)) text = Environment.GetEnvironmentVariable("INPUTD_KEY");
            if (string.IsNullOrEmpty(text)) return null;
            string digits = text.TrimStart('\uFEFF').Trim();
            if (digits.Length != 2 * KeyBytes || !digits.All(Uri.IsHexDigit))
            {
                // The text is never quoted: it may be nearly the key.
                throw new ArgumentException(
                    $"a key is {2 * KeyBytes} hexadecimal digits. Make one with `inputd keygen`");
            }
            return Enumerable.Range(0, KeyBytes)
                .Select(at => Convert.ToByte(digits.Substring(2 * at, 2), 16))
                .ToArray();
        }

        /// <summary>The connection key, or with an empty cookie the handshake key.</summary>
        public static byte[] Derive(byte[] key, ulong connection, byte[] cookie)
        {
            var id = new byte[sizeof(ulong)];
            BinaryPrimitives.WriteUInt64BigEndian(id, connection);
            byte[] message = Encoding.ASCII.GetBytes("inputd").Concat(id).Concat(cookie).ToArray();
            var derived = new byte[Hmac.HashBytes];
            new Hmac(key).Compute(message, derived);
            return derived;
        }
    }

    /// <summary>Makes and checks the MACs of one handshake or connection.</summary>
    internal sealed class Signer
    {
        public const int MacBytes = 16;

        private readonly Hmac? _hmac;
        private readonly byte[] _hash = new byte[Hmac.HashBytes]; // stays zeros if there is no key

        public Signer(byte[]? key, ulong connection, byte[] cookie) =>
            _hmac = key == null ? null : new Hmac(Keys.Derive(key, connection, cookie));

        /// <summary>The result holds until the next call.</summary>
        public ReadOnlySpan<byte> Mac(ReadOnlySpan<byte> signed)
        {
            _hmac?.Compute(signed, _hash);
            return _hash.AsSpan(0, MacBytes);
        }

        public bool IsAuthentic(ReadOnlySpan<byte> datagram) =>
            CryptographicOperations.FixedTimeEquals(Mac(datagram[..^MacBytes]), datagram[^MacBytes..]);
    }
}
