#nullable enable
namespace Inputd
{
    using System;

    /// <summary>The events of one action. They are raised only inside a poll.</summary>
    public sealed class ActionEvents
    {
        internal ActionEvents() { }

        public event Action<Edge>? Began;

        /// <summary>Once for each tick on which the action is charging.</summary>
        public event Action<Progress>? Charging;

        public event Action<Edge>? Triggered;

        /// <summary>Once for each tick on which the action is active.</summary>
        public event Action<Progress>? Updated;

        public event Action<Edge>? Ended;

        public event Action<Edge>? Interrupted;

        public event Action<Edge>? Cancelled;

        public event Action<Edge>? Missed;

        internal Action<Edge>? ForEdge(EdgeKind kind) => kind switch
        {
            EdgeKind.Begin => Began,
            EdgeKind.Trigger => Triggered,
            EdgeKind.End => Ended,
            EdgeKind.Interrupt => Interrupted,
            EdgeKind.Cancel => Cancelled,
            _ => Missed,
        };

        internal Action<Progress>? ForTick(bool isActive) => isActive ? Updated : Charging;
    }
}
