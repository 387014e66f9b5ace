#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Buffers.Binary;
    using System.Collections.Generic;

    /// <summary>Anything that a client asks. A struct, since a game may give commands on every frame.</summary>
    internal struct Request
    {
        public readonly string Type;
        public string? Name, Action, Axis, Control, Text;
        public string[]? Bind, Cancel;
        public bool? On, InvertsX, InvertsY;
        public bool IsAxis, Keeps, Swaps, IsLast;
        public long? Id, Ticks, Tick, Number, ClockNs, DurationMs, FromSeat, ToSeat, AtTick;
        public double? Scale, Deadzone, Low, High, Dx, Dy;
        public List<(string Control, double Strength)>? Values;
        public (string Key, string Label)[]? Labels;
        public byte[]? Data;

        public Request(string type) : this() => Type = type;

        /// <summary>Whether a daemon of the first release would refuse it, or worse, misread it.</summary>
        public readonly bool NeedsGame => Type switch
        {
            "rebind" or "listen" => IsAxis || Keeps || Swaps || Cancel != null,
            "flag" or "trigger" or "finish" or "interrupt" or "clear" => false,
            "capture" or "context" or "pause" or "step" or "poll" => false,
            _ => true,
        };

        /// <summary>One frame, or as many parts as it takes. They hold until the packer is next used.</summary>
        public readonly ReadOnlySpan<byte> ToFrames(Packer packer)
        {
            packer.Written.Clear();
            if (TryAppendFrame(packer)) return packer.Written.Bytes;
            if (Type is not ("config" or "load_bindings"))
            {
                throw new ArgumentException($"a command is at most {Limits.FrameBytes} bytes");
            }
            ReadOnlySpan<byte> left = packer.Written.Bytes[sizeof(ushort)..].ToArray();
            packer.Written.Clear();
            while (!left.IsEmpty)
            {
                byte[] data = left[..Math.Min(left.Length, Limits.PartBytes)].ToArray();
                left = left[data.Length..];
                new Request("part") { Data = data, IsLast = left.IsEmpty }.TryAppendFrame(packer);
            }
            return packer.Written.Bytes;
        }

        private readonly bool TryAppendFrame(Packer packer)
        {
            int start = packer.Written.Count;
            packer.Raw(0, sizeof(ushort));
            packer.Map()
                .Field("type", Type).Field("name", Name).Field("action", Action).Field("on", On).Field("id", Id)
                .Field("ticks", Ticks).Field("tick", Tick).Field("number", Number).Field("clock_ns", ClockNs)
                .Field("bind", Bind).Switch("axis", IsAxis).Field("axis", Axis).Field("text", Text)
                .Switch("keep", Keeps).Switch("swap", Swaps).Field("cancel", Cancel)
                .Field("scale", Scale).Field("invert_x", InvertsX).Field("invert_y", InvertsY).Field("deadzone", Deadzone)
                .Field("low", Low).Field("high", High).Field("duration_ms", DurationMs)
                .Field("values", Values).Field("labels", Labels)
                .Field("control", Control).Field("dx", Dx).Field("dy", Dy)
                .Field("from_seat", FromSeat).Field("to_seat", ToSeat);
            if (Data != null) packer.Field("data", Data);
            packer.Switch("last", IsLast).Field("at_tick", AtTick);
            int length = packer.Written.Count - start - sizeof(ushort);
            if (length > Limits.FrameBytes) return false;
            BinaryPrimitives.WriteUInt16BigEndian(packer.Written.Bytes[start..], (ushort)length);
            return true;
        }
    }
}
