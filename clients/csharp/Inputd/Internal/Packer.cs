#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>Writes the part of msgpack that a client sends, in its shortest forms.</summary>
    internal sealed class Packer
    {
        private int _mapAt;

        public ByteQueue Written { get; } = new();

        /// <summary>Starts a map that is not nested and gets at most 15 fields.</summary>
        public Packer Map()
        {
            _mapAt = Written.Count;
            Raw(0x80, 1);
            return this;
        }

        // A field whose value is null is left out.

        public Packer Field(string key, long? value) => Field(key, (ulong?)value);

        public Packer Field(string key, ulong? value)
        {
            if (value is not ulong number) return this;
            Key(key);
            if (number <= 0x7f) Raw(number, 1);
            else if (number <= byte.MaxValue) Head(0xcc, number, 1);
            else if (number <= ushort.MaxValue) Head(0xcd, number, 2);
            else if (number <= uint.MaxValue) Head(0xce, number, 4);
            else Head(0xcf, number, 8);
            return this;
        }

        public Packer Field(string key, bool? value)
        {
            if (value == null) return this;
            Key(key);
            Raw(value == true ? 0xc3u : 0xc2u, 1);
            return this;
        }

        /// <summary>A field that is left out unless it is true.</summary>
        public Packer Switch(string key, bool isOn) => isOn ? Field(key, true) : this;

        public Packer Field(string key, double? value)
        {
            if (value is not double number) return this;
            Key(key);
            Float(number);
            return this;
        }

        public Packer Field(string key, string? value)
        {
            if (value == null) return this;
            Key(key);
            Text(value);
            return this;
        }

        public Packer Field(string key, string[]? values)
        {
            if (values == null) return this;
            Key(key);
            Count(values.Length, fixedCode: 0x90, code: 0xdc);
            foreach (string value in values) Text(value);
            return this;
        }

        public Packer Field(string key, List<(string, double)>? map)
        {
            if (map == null) return this;
            Key(key);
            Count(map.Count, fixedCode: 0x80, code: 0xde);
            foreach ((string name, double value) in map)
            {
                Text(name);
                Float(value);
            }
            return this;
        }

        public Packer Field(string key, (string, string)[]? map)
        {
            if (map == null) return this;
            Key(key);
            Count(map.Length, fixedCode: 0x80, code: 0xde);
            foreach ((string name, string value) in map)
            {
                Text(name);
                Text(value);
            }
            return this;
        }

        public Packer Field(string key, ReadOnlySpan<byte> value)
        {
            Key(key);
            Length(value.Length, code: 0xc4);
            Written.Append(value);
            return this;
        }

        /// <summary>A bare big-endian integer.</summary>
        public void Raw(ulong value, int bytes)
        {
            Span<byte> room = Written.Extend(bytes);
            for (int at = bytes - 1; at >= 0; at--, value >>= 8) room[at] = (byte)(value & 0xff);
        }

        private void Key(string key)
        {
            Written.Bytes[_mapAt]++;
            Text(key);
        }

        private void Float(double value) => Head(0xcb, unchecked((ulong)BitConverter.DoubleToInt64Bits(value)), 8);

        // More items than two bytes can count are in no frame: Request refuses them.
        private void Count(int count, uint fixedCode, byte code)
        {
            if (count < 16) Raw(fixedCode | (uint)count, 1);
            else Head(code, (uint)count, 2);
        }

        /// <summary>The code is that for a length of one byte. Those for two and four follow it.</summary>
        private void Length(int length, byte code)
        {
            int step = length <= byte.MaxValue ? 0 : length <= ushort.MaxValue ? 1 : 2;
            Head((byte)(code + step), (uint)length, 1 << step);
        }

        private void Text(string text)
        {
            int length = Encoding.UTF8.GetByteCount(text);
            if (length < 32) Raw(0xa0 | (uint)length, 1);
            else Length(length, code: 0xd9);
            Encoding.UTF8.GetBytes(text.AsSpan(), Written.Extend(length));
        }

        private void Head(byte code, ulong value, int bytes)
        {
            Raw(code, 1);
            Raw(value, bytes);
        }
    }
}
