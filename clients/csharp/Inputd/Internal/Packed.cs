#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>A datagram or message breaks the protocol, and is dropped.</summary>
    internal sealed class MalformedException : Exception { }

    /// <summary>
    /// One msgpack value, read where it lies and without allocating. Asking for a type that it
    /// does not have throws <see cref="MalformedException"/>.
    /// </summary>
    internal readonly ref struct Packed
    {
        private static readonly UTF8Encoding StrictUtf8 = new(false, throwOnInvalidBytes: true);

        private readonly Family _family;
        private readonly long _number; // the value, a float's bits, or a count of bytes or items
        private readonly ReadOnlySpan<byte> _rest; // what follows the head

        private Packed(Family family, long number, ReadOnlySpan<byte> rest)
        {
            _family = family;
            _number = number;
            _rest = rest;
        }

        public delegate T Reader<T>(Packed item);

        private enum Family { Nil, Bool, Int, HugeInt, Float32, Float64, Str, Bin, Array, Map }

        /// <summary>Whether it is nil, or a field that is not there.</summary>
        public bool IsAbsent => _family == Family.Nil;

        public bool IsArray => _family == Family.Array;

        public bool Bool => As(Family.Bool) != 0;

        public bool IsTrue => !IsAbsent && Bool;

        public long Int => IntWithin(0, long.MaxValue);

        public long? OptionalInt => IsAbsent ? null : Int;

        public double Float => _family switch
        {
            Family.Float32 => BitConverter.Int32BitsToSingle(unchecked((int)_number)),
            Family.Float64 => BitConverter.Int64BitsToDouble(_number),
            Family.HugeInt => (double)unchecked((ulong)_number),
            _ => (double)As(Family.Int),
        };

        public double? OptionalFloat => IsAbsent ? null : Float;

        public ReadOnlySpan<byte> Bin => _rest[..(int)As(Family.Bin)];

        public string Str
        {
            get
            {
                try
                {
                    return StrictUtf8.GetString(Utf8);
                }
                catch (DecoderFallbackException)
                {
                    throw new MalformedException();
                }
            }
        }

        public string? OptionalStr => IsAbsent ? null : Str;

        /// <summary>Empty if it is absent.</summary>
        public string[] OptionalStrs => ToOptionalArray(item => item.Str);

        public ReadOnlySpan<byte> Utf8 => _rest[..(int)As(Family.Str)];

        /// <summary>The bytes after the head, which tell whether two maps are the same.</summary>
        public ReadOnlySpan<byte> Content => _rest[..^After(depth: 0).Length];

        public Cursor Items => new(_rest, (int)As(Family.Array));

        /// <summary>A map's keys and values, in turn.</summary>
        public Cursor KeysAndValues => new(_rest, 2 * (int)As(Family.Map));

        /// <summary>A map's field.</summary>
        public Packed this[string key]
        {
            get
            {
                for (Cursor cursor = KeysAndValues; cursor.Left > 0;)
                {
                    bool isIt = cursor.Next().Is(key);
                    Packed value = cursor.Next();
                    if (isIt) return value;
                }
                return default;
            }
        }

        /// <summary>Checks that the bytes are one whole map with str keys, and nothing else.</summary>
        public static Packed ReadMap(ReadOnlySpan<byte> bytes)
        {
            Packed map = ReadHead(bytes);
            Require(map.After(depth: 0).IsEmpty);
            for (Cursor cursor = map.KeysAndValues; cursor.Left > 0; cursor.Next())
            {
                cursor.Next().As(Family.Str);
            }
            return map;
        }

        public static void Require(bool condition)
        {
            if (!condition) throw new MalformedException();
        }

        public long IntWithin(long least, long most)
        {
            Require(As(Family.Int) >= least && _number <= most);
            return _number;
        }

        public T[] ToArray<T>(Reader<T> read)
        {
            Cursor cursor = Items;
            var items = new T[cursor.Left];
            for (int at = 0; at < items.Length; at++) items[at] = read(cursor.Next());
            return items;
        }

        /// <summary>Empty if it is absent.</summary>
        public T[] ToOptionalArray<T>(Reader<T> read) => IsAbsent ? Array.Empty<T>() : ToArray(read);

        /// <summary>Null if it is absent. A name whose value is nil is left out.</summary>
        public Dictionary<string, T>? ToOptionalMap<T>(Reader<T> read)
        {
            if (IsAbsent) return null;
            var map = new Dictionary<string, T>();
            for (Cursor cursor = KeysAndValues; cursor.Left > 0;)
            {
                string name = cursor.Next().Str;
                Packed value = cursor.Next();
                if (!value.IsAbsent) map[name] = read(value);
            }
            return map;
        }

        /// <summary>Whether it is this str, which must be ASCII.</summary>
        public bool Is(string ascii)
        {
            ReadOnlySpan<byte> text = Utf8;
            if (text.Length != ascii.Length) return false;
            for (int at = 0; at < text.Length; at++)
            {
                if (text[at] != ascii[at]) return false;
            }
            return true;
        }

        private static Packed ReadHead(ReadOnlySpan<byte> bytes)
        {
            Require(!bytes.IsEmpty);
            int code = bytes[0];
            ReadOnlySpan<byte> rest = bytes[1..];
            return code switch
            {
                <= 0x7f => new Packed(Family.Int, code, rest),
                <= 0x8f => new Packed(Family.Map, code - 0x80, rest),
                <= 0x9f => new Packed(Family.Array, code - 0x90, rest),
                <= 0xbf => new Packed(Family.Str, code - 0xa0, rest),
                0xc0 => new Packed(Family.Nil, 0, rest),
                0xc2 or 0xc3 => new Packed(Family.Bool, code - 0xc2, rest),
                >= 0xc4 and <= 0xc6 => ReadNumber(Family.Bin, 1 << (code - 0xc4), rest),
                0xca => ReadNumber(Family.Float32, 4, rest),
                0xcb => ReadNumber(Family.Float64, 8, rest),
                0xcf when !rest.IsEmpty && rest[0] > 0x7f => ReadNumber(Family.HugeInt, 8, rest),
                >= 0xcc and <= 0xcf => ReadNumber(Family.Int, 1 << (code - 0xcc), rest),
                >= 0xd0 and <= 0xd3 => ReadNumber(Family.Int, 1 << (code - 0xd0), rest, isSigned: true),
                >= 0xd9 and <= 0xdb => ReadNumber(Family.Str, 1 << (code - 0xd9), rest),
                0xdc or 0xdd => ReadNumber(Family.Array, 2 << (code - 0xdc), rest),
                0xde or 0xdf => ReadNumber(Family.Map, 2 << (code - 0xde), rest),
                >= 0xe0 => new Packed(Family.Int, code - 0x100, rest),
                _ => throw new MalformedException(), // an extension type, or the unused 0xc1
            };
        }

        private static Packed ReadNumber(
            Family family, int width, ReadOnlySpan<byte> bytes, bool isSigned = false)
        {
            Require(bytes.Length >= width);
            long number = isSigned && bytes[0] > 0x7f ? -1 : 0;
            for (int at = 0; at < width; at++) number = (number << 8) | bytes[at];
            return new Packed(family, number, bytes[width..]);
        }

        private long As(Family family)
        {
            Require(_family == family);
            return _number;
        }

        /// <summary>What follows the whole value.</summary>
        private ReadOnlySpan<byte> After(int depth)
        {
            if (_family is Family.Str or Family.Bin)
            {
                Require(_number <= _rest.Length);
                return _rest[(int)_number..];
            }
            if (_family is not (Family.Array or Family.Map)) return _rest;
            Require(depth < Limits.Nesting && _number <= Limits.Items);
            ReadOnlySpan<byte> rest = _rest;
            for (long left = IsArray ? _number : 2 * _number; left > 0; left--)
            {
                rest = ReadHead(rest).After(depth + 1);
            }
            return rest;
        }

        /// <summary>Walks over values that stand in a row.</summary>
        public ref struct Cursor
        {
            private ReadOnlySpan<byte> _bytes;

            public Cursor(ReadOnlySpan<byte> bytes, int count)
            {
                _bytes = bytes;
                Left = count;
            }

            public int Left { get; private set; }

            public Packed Next()
            {
                Packed value = ReadHead(_bytes);
                _bytes = value.After(depth: 0);
                Left--;
                return value;
            }
        }
    }
}
