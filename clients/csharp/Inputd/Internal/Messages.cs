#nullable enable
namespace Inputd.Internal
{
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

    internal sealed class Welcome
    {
        public Welcome(Packed message)
        {
            Epoch = message["epoch"].Int;
            IsStepped = message["stepped"].Bool;
            Tick = message["tick"].IntWithin(-1, long.MaxValue);
            Table = LineReader.ReadTable(message["table"]);
            Player = message["player"].IsAbsent ? null : LineReader.ReadPlayer(message);
        }

        public long Epoch { get; }

        public bool IsStepped { get; }

        public long Tick { get; }

        public Table Table { get; }

        public int? Player { get; }
    }
}
