#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;

    /// <summary>A command, a step or a poll. A struct, since a game may set a flag on every frame.</summary>
    internal struct Request
    {
        public readonly string Type;
        public string? Name;
        public string? Action;
        public bool? On;
        public long? Id;
        public long? Ticks;
        public long? Tick;
        public long? Number;
        public long? ClockNs;
        public string[]? Bind;
        public long? AtTick;

        public Request(string type) : this() => Type = type;

        /// <summary>The result holds until the packer is next used.</summary>
        public readonly ReadOnlySpan<byte> ToFrame(Packer packer)
        {
            packer.Written.Clear();
            packer.Raw(0, sizeof(ushort));
            packer.Map()
                .Field("type", Type)
                .Field("name", Name)
                .Field("action", Action)
                .Field("on", On)
                .Field("id", Id)
                .Field("ticks", Ticks)
                .Field("tick", Tick)
                .Field("number", Number)
                .Field("clock_ns", ClockNs)
                .Field("bind", Bind)
                .Field("at_tick", AtTick);
            int length = packer.Written.Count - sizeof(ushort);
            if (length > Limits.FrameBytes)
            {
                throw new ArgumentException($"a command is at most {Limits.FrameBytes} bytes");
            }
            BinaryPrimitives.WriteUInt16BigEndian(packer.Written.Bytes, (ushort)length);
            return packer.Written.Bytes;
        }
    }
}
