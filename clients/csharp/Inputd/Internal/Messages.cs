#nullable enable
namespace Inputd.Internal
{
    using System;

    /// <summary>What a game is given: an axis change, which is never boxed, or any other.</summary>
    internal readonly struct Line
    {
        /// <summary>A PlayerLine, TableChange, GapReason or Goodbye; null for an axis.</summary>
        public readonly object? Body;
        public readonly AxisChange Axis;

        public Line(object body) => (Body, Axis) = (body, default);

        public Line(AxisChange axis) => (Body, Axis) = (null, axis);

        /// <summary>A gap and a goodbye have none.</summary>
        public long? Tick => Body switch
        {
            null => Axis.Tick,
            PlayerLine line => line.Tick,
            TableChange change => change.Tick,
            _ => null,
        };
    }

    internal sealed class TableChange
    {
        public TableChange(long tick, Table table) => (Tick, Table) = (tick, table);

        public long Tick { get; }

        public Table Table { get; }
    }

    internal sealed class Goodbye { }

    /// <summary>The answer to a poll. A struct, since one comes for every frame.</summary>
    internal readonly struct Polled
    {
        public Polled(Packed message)
            : this(message["number"].Int, message["tick"].Int, message["leads"].IsTrue, message["in_step"].IsTrue)
        {
        }

        private Polled(long number, long tick, bool leads, bool inStep) =>
            (Number, Tick, Leads, InStep) = (number, tick, leads, inStep);

        /// <summary>What stands for the answer until one has come.</summary>
        public static Polled Initial(Welcome welcome) => new(0, Math.Max(welcome.Tick, 0), leads: false, inStep: true);

        public long Number { get; }

        public long Tick { get; }

        public bool Leads { get; }

        public bool InStep { get; }
    }

    internal sealed class Welcome
    {
        public Welcome(Packed message)
        {
            Epoch = message["epoch"].Int;
            IsStepped = message["stepped"].Bool;
            Tick = message["tick"].IntWithin(-1, long.MaxValue);
            Table = LineReader.ReadTable(message["table"]);
            Player = message["player"].IsAbsent ? null : LineReader.ReadPlayer(message);
            Features = ReadFeatures(message["features"]);
        }

        public long Epoch { get; }

        public bool IsStepped { get; }

        public long Tick { get; }

        public Table Table { get; }

        public int? Player { get; }

        /// <summary>What the daemon offers beyond the first release.</summary>
        public string[] Features { get; }

        public bool Offers(string feature) => Array.IndexOf(Features, feature) >= 0;

        private static string[] ReadFeatures(Packed names)
        {
            if (names.IsAbsent) return Array.Empty<string>();
            Packed.Cursor items = names.Items;
            var features = new string[items.Left];
            for (int at = 0; at < features.Length; at++) features[at] = items.Next().Str;
            return features;
        }
    }
}
