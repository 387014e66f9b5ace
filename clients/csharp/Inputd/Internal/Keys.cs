#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;
    using System.IO;
    using System.Linq;
    using System.Security.Cryptography;
    using System.Text;

    internal static class Keys
    {
        private const int KeyBytes = 32;
        private const int MaxKeyFileBytes = 4096;

        /// <summary>The key that was given, or else the environment's, or null.</summary>
        public static byte[]? Find(string? given)
        {
            if (!string.IsNullOrEmpty(given)) return Parse(given, "");
            string? text = Environment.GetEnvironmentVariable("INPUTD_KEY");
            if (!string.IsNullOrEmpty(text)) return Parse(text, "INPUTD_KEY: ");
            string? path = Environment.GetEnvironmentVariable("INPUTD_KEY_FILE");
            if (string.IsNullOrEmpty(path)) return null;
            return Parse(Read(path), Wording.Printable($"INPUTD_KEY_FILE: {path} holds no key: "));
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

        private static byte[] Parse(string text, string place)
        {
            string digits = text.TrimStart('\uFEFF').Trim();
            if (digits.Length != 2 * KeyBytes || !digits.All(Uri.IsHexDigit))
            {
                // The text is never quoted: it may be nearly the key.
                throw new ArgumentException(
                    $"{place}a key is {2 * KeyBytes} hexadecimal digits. Make one with `inputd keygen`");
            }
            return Enumerable.Range(0, KeyBytes)
                .Select(at => Convert.ToByte(digits.Substring(2 * at, 2), 16))
                .ToArray();
        }

        // Without its zeros and its byte order mark, a key is ASCII in every encoding of Unicode.
        private static string Read(string path)
        {
            try
            {
                using var reader = new BinaryReader(File.OpenRead(path));
                byte[] bytes = reader.ReadBytes(MaxKeyFileBytes + 1);
                if (bytes.Length > MaxKeyFileBytes) return "";
                return string.Concat(bytes.Where(each => each != 0).Select(each => (char)each))
                    .TrimStart('\u00EF', '\u00BB', '\u00BF', '\u00FE', '\u00FF');
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                throw new ArgumentException(Wording.Printable(
                    $"INPUTD_KEY_FILE: {path} cannot be read: {error.Message} "
                    + "Name the daemon's key file, or unset this"));
            }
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
