#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>Turns messages into lines.</summary>
    internal sealed class LineReader
    {
        private static readonly string[] EdgeKinds =
            { "begin", "trigger", "end", "interrupt", "cancel", "missed" };

        // An axis change takes its name from here, rather than make a string.
        private (byte[] Utf8, string Name)[] _axisNames = Array.Empty<(byte[], string)>();

        private delegate T ReadItem<T>(Packed item);

        public static int ReadPlayer(Packed message) =>
            (int)message["player"].IntWithin(1, Limits.Players);

        public static Table ReadTable(Packed table) => new(table.Content.ToArray())
        {
            TickHz = (int)table["tick_hz"].IntWithin(1, Limits.TickHz),
            Actions = ReadOptionalArray(table["actions"], ReadActionInfo),
            Axes = ReadOptionalArray(table["axes"], ReadAxisInfo),
            Flags = ReadOptionalArray(table["flags"], item => item.Str),
            Contexts = ReadOptionalArray(table["contexts"], item => item.Str),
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
            if (!type.Is("rebound")) return null;
            string[] bind = ReadArray(message["bind"], item => item.Str);
            return new BindingChange(message["action"].Str, bind);
        }

        private static Edge ReadEdge(Packed message)
        {
            int kind = Array.IndexOf(EdgeKinds, message["kind"].Str);
            Packed.Require(kind >= 0);
            Packed strength = message["strength"], axes = message["axes"];
            Packed synthetic = message["synthetic"];
            return new Edge(message["action"].Str, (EdgeKind)kind)
            {
                Id = message["id"].OptionalInt,
                InputNs = message["input_ns"].OptionalInt,
                Charge = message["charge"].OptionalInt,
                Strength = strength.IsAbsent ? null : strength.Float,
                Axes = axes.IsAbsent ? null : ReadAxes(axes),
                Reason = message["reason"].OptionalStr,
                By = message["by"].OptionalStr,
                IsSynthetic = !synthetic.IsAbsent && synthetic.Bool,
            };
        }

        private static Dictionary<string, AxisValue> ReadAxes(Packed map)
        {
            var axes = new Dictionary<string, AxisValue>();
            for (Packed.Cursor cursor = map.KeysAndValues; cursor.Left > 0;)
            {
                string name = cursor.Next().Str;
                axes[name] = ReadAxisValue(cursor.Next());
            }
            return axes;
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
        };

        private static AxisInfo ReadAxisInfo(Packed axis) =>
            new(axis["name"].Str, (int)axis["dimensions"].IntWithin(1, 2));

        private static T[] ReadOptionalArray<T>(Packed array, ReadItem<T> read) =>
            array.IsAbsent ? Array.Empty<T>() : ReadArray(array, read);

        private static T[] ReadArray<T>(Packed array, ReadItem<T> read)
        {
            Packed.Cursor cursor = array.Items;
            var items = new T[cursor.Left];
            for (int at = 0; at < items.Length; at++) items[at] = read(cursor.Next());
            return items;
        }

        private AxisChange ReadAxisChange(Packed message) => new()
        {
            Tick = message["tick"].Int,
            TimeNs = message["time_ns"].Int,
            Player = ReadPlayer(message),
            Axis = ReadAxisName(message["axis"]),
            Value = ReadAxisValue(message["value"]),
            InputNs = message["input_ns"].Int,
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
