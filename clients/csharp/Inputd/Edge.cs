#nullable enable
namespace Inputd
{
    using System.Collections.Generic;

    /// <summary>What happened to an action.</summary>
    public enum EdgeKind
    {
        Begin,
        Trigger,
        End,
        Interrupt,
        Cancel,
        Missed,
    }

    /// <summary>
    /// A change in one action. An activation is begin and cancel, or begin, trigger and then
    /// end or interrupt.
    /// </summary>
    public sealed class Edge : PlayerLine
    {
        internal Edge(string action, EdgeKind kind) => (Action, Kind) = (action, kind);

        public string Action { get; }

        public EdgeKind Kind { get; }

        /// <summary>Numbers the player's activations from 1. A miss has none.</summary>
        public long? Id { get; internal set; }

        /// <summary>The game time of the input behind the edge.</summary>
        public long? InputNs { get; internal set; }

        /// <summary>The ticks charged, on a trigger and on a snapshot's begin.</summary>
        public long? Charge { get; internal set; }

        /// <summary>On a snapshot's begin, the 256ths of a tick charged beyond <see cref="Charge"/>.</summary>
        public long? Fraction { get; internal set; }

        /// <summary>The binding behind a begin, a trigger or a miss, as a config writes it.</summary>
        public string? Control { get; internal set; }

        /// <summary>How hard the control was pressed, on a trigger.</summary>
        public double? Strength { get; internal set; }

        /// <summary>On a trigger, the axes of its own tick.</summary>
        public IReadOnlyDictionary<string, AxisValue>? Axes { get; internal set; }

        /// <summary>Why it was interrupted, cancelled or missed. More reasons may come.</summary>
        public string? Reason { get; internal set; }

        /// <summary>The action or flag behind <see cref="Reason"/>.</summary>
        public string? By { get; internal set; }

        /// <summary>Whether it only opens or closes an activation at a gap or a join.</summary>
        public bool IsSynthetic { get; internal set; }

        public override string ToString() =>
            $"tick {Tick}: player {Player} {Action} {Kind}{(Reason == null ? "" : $" ({Reason})")}";

        internal Edge ForSnapshot(long tick, long timeNs, long charge)
        {
            var copy = (Edge)MemberwiseClone();
            (copy.Tick, copy.TimeNs, copy.Charge, copy.IsSynthetic) = (tick, timeNs, charge, true);
            return copy;
        }
    }
}
