#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>What a game is given. A change of an axis and a motion are never boxed.</summary>
    internal readonly struct Line
    {
        /// <summary>A PlayerLine, TableChange, GapReason or Goodbye; the Motion mark; or null for an axis.</summary>
        public readonly object? Body;
        public readonly AxisChange Axis;
        public readonly MotionChange Motion;

        public Line(object body) : this() => Body = body;

        public Line(AxisChange axis) : this() => Axis = axis;

        public Line(MotionChange motion) : this() => (Body, Motion) = (Internal.Motion.Mark, motion);

        /// <summary>A gap and a goodbye have none.</summary>
        public long? Tick => Body switch
        {
            null => Axis.Tick,
            Internal.Motion => Motion.Tick,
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

    internal sealed class Motion
    {
        public static readonly Motion Mark = new();
    }

    /// <summary>What the commands about bindings in so many bytes came to, but for those of a later tick.</summary>
    internal sealed class Settled
    {
        public Settled(Packed message) => (Ack, Tick, Text) = (message["ack"].Int, message["tick"].Int, message["text"].Str);

        public long Ack { get; }

        public long Tick { get; }

        public string Text { get; }
    }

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
            Features = message["features"].OptionalStrs;
            TotalsSince = message["totals_since"].ToOptionalMap(tick => tick.Int) ?? new();
        }

        public long Epoch { get; }

        public bool IsStepped { get; }

        public long Tick { get; }

        public Table Table { get; }

        public int? Player { get; }

        /// <summary>What the daemon offers beyond the first release.</summary>
        public string[] Features { get; }

        /// <summary>By motion axis, the tick on which it became one, unless that is 0.</summary>
        public Dictionary<string, long> TotalsSince { get; }

        public bool HasGame => Offers("game");

        public bool Offers(string feature) => Array.IndexOf(Features, feature) >= 0;
    }
}
