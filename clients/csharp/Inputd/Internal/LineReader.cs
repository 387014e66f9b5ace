#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Text;

    /// <summary>Turns messages into lines.</summary>
    internal sealed class LineReader
    {
        private static readonly string[] EdgeKinds =
            { "begin", "trigger", "end", "interrupt", "cancel", "missed" };

        // An axis change and a motion take their names from here, rather than make a string.
        private (byte[] Utf8, string Name)[] _axisNames = Array.Empty<(byte[], string)>();

        public static int ReadPlayer(Packed message) =>
            (int)message["player"].IntWithin(1, Limits.Players);

        public static Table ReadTable(Packed table) => new(table.Content.ToArray())
        {
            TickHz = (int)table["tick_hz"].IntWithin(1, Limits.TickHz),
            Actions = table["actions"].ToOptionalArray(ReadActionInfo),
            Axes = table["axes"].ToOptionalArray(ReadAxisInfo),
            Flags = table["flags"].OptionalStrs,
            Contexts = table["contexts"].OptionalStrs,
        };

        public void LearnNames(Table table)
        {
            _axisNames = new (byte[], string)[table.Axes.Count];
            for (int at = 0; at < _axisNames.Length; at++)
            {
                _axisNames[at] = (Encoding.UTF8.GetBytes(table.Axes[at].Name), table.Axes[at].Name);
            }
        }

        /// <summary>Null if the message is no line that this version knows.</summary>
        public Line? Read(Packed message)
        {
            Packed type = message["type"];
            if (type.Is("axis")) return new Line(ReadAxisChange(message));
            if (type.Is("motion")) return new Line(ReadMotion(message));
            if (type.Is("goodbye")) return new Line(new Goodbye());
            if (type.Is("table"))
            {
                var change = new TableChange(message["tick"].Int, ReadTable(message["table"]));
                LearnNames(change.Table);
                return new Line(change);
            }
            if (ReadPlayerLine(type, message) is not PlayerLine line) return null;
            line.Tick = message["tick"].Int;
            line.TimeNs = message["time_ns"].Int;
            line.Player = ReadPlayer(message);
            return new Line(line);
        }

        private static PlayerLine? ReadPlayerLine(Packed type, Packed message)
        {
            if (type.Is("edge")) return ReadEdge(message);
            if (type.Is("pad")) return new PadChange(message["name"].Str, message["plugged"].Bool);
            if (type.Is("paused")) return new PauseChange(message["ticks"].Int);
            if (type.Is("rebound")) return ReadBindingChange(message, isAxis: false);
            if (type.Is("axis_rebound")) return ReadBindingChange(message, isAxis: true);
            if (type.Is("listen_cancelled")) return new CancelledListen(message["action"].Str, message["axis"].IsTrue);
            if (type.Is("device")) return new DeviceChange(message["family"].Str);
            if (type.Is("time_scale")) return new TimeScaleChange(message["scale"].Float);
            if (type.Is("warning")) return new PlayerWarning(message["text"].Str);
            if (!type.Is("rumble")) return null;
            return new RumbleChange(message["low"].Float, message["high"].Float, message["duration_ms"].Int);
        }

        private static BindingChange ReadBindingChange(Packed message, bool isAxis) =>
            new(message["action"].Str, message["bind"].ToArray(item => item.Str))
            {
                Conflicts = message["conflicts"].OptionalStrs,
                IsAxis = isAxis,
                IsHeard = message["heard"].IsTrue,
            };

        private static Edge ReadEdge(Packed message)
        {
            int kind = Array.IndexOf(EdgeKinds, message["kind"].Str);
            Packed.Require(kind >= 0);
            return new Edge(message["action"].Str, (EdgeKind)kind)
            {
                Id = message["id"].OptionalInt,
                InputNs = message["input_ns"].OptionalInt,
                Charge = message["charge"].OptionalInt,
                Fraction = message["fraction"].OptionalInt,
                Control = message["control"].OptionalStr,
                Strength = message["strength"].OptionalFloat,
                Axes = message["axes"].ToOptionalMap(ReadAxisValue),
                Reason = message["reason"].OptionalStr,
                By = message["by"].OptionalStr,
                IsSynthetic = message["synthetic"].IsTrue,
            };
        }

        // A game adds these up, and one NaN would stay in its camera for good.
        private static AxisValue ReadAmount(Packed pair)
        {
            AxisValue amount = ReadAxisValue(pair);
            Packed.Require(amount.Dimensions == 2 && double.IsFinite(amount.X) && double.IsFinite(amount.Y));
            return amount;
        }

        private static AxisValue ReadAxisValue(Packed value)
        {
            if (!value.IsArray) return new AxisValue(value.Float, 0, 1);
            Packed.Cursor pair = value.Items;
            Packed.Require(pair.Left == 2);
            return new AxisValue(pair.Next().Float, pair.Next().Float, 2);
        }

        private static ActionInfo ReadActionInfo(Packed action) => new(action["name"].Str)
        {
            CooldownTicks = action["cooldown_ticks"].OptionalInt ?? 0,
            ReadyChargeTicks = action["ready_charge_ticks"].OptionalInt ?? 0,
            MaxChargeTicks = action["max_charge_ticks"].OptionalInt,
            CooldownGroup = action["cooldown_group"].OptionalStr,
            IsUnscaled = action["unscaled"].IsTrue,
        };

        private static AxisInfo ReadAxisInfo(Packed axis) =>
            new(axis["name"].Str, (int)axis["dimensions"].IntWithin(1, 2)) { IsMotion = axis["motion"].IsTrue };

        private AxisChange ReadAxisChange(Packed message) => new()
        {
            Tick = message["tick"].Int,
            TimeNs = message["time_ns"].Int,
            Player = ReadPlayer(message),
            Axis = ReadAxisName(message["axis"]),
            Value = ReadAxisValue(message["value"]),
            InputNs = message["input_ns"].Int,
        };

        private MotionChange ReadMotion(Packed message) => new()
        {
            Tick = message["tick"].Int,
            TimeNs = message["time_ns"].Int,
            Player = ReadPlayer(message),
            Axis = ReadAxisName(message["axis"]),
            Delta = ReadAmount(message["delta"]),
            Total = ReadAmount(message["total"]),
            InputNs = message["input_ns"].Int,
            IsSynthetic = message["synthetic"].IsTrue,
        };

        private string ReadAxisName(Packed packed)
        {
            foreach ((byte[] utf8, string name) in _axisNames)
            {
                if (packed.Utf8.SequenceEqual(utf8)) return name;
            }
            return packed.Str;
        }
    }
}
