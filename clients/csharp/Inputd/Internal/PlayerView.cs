#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>An action that is charging or active.</summary>
    internal sealed class Activation
    {
        public Activation(Edge begin, long beganAt) =>
            (Begin, Latest, BeganAt) = (begin, begin, beganAt);

        public Edge Begin { get; }

        /// <summary>The begin, and then the trigger.</summary>
        public Edge Latest { get; set; }

        /// <summary>On its player's clock.</summary>
        public long BeganAt { get; }

        /// <summary>The first tick that has had no Charging or Updated event.</summary>
        public long NextTick { get; set; }

        public bool IsActive => Latest.Kind == EdgeKind.Trigger;
    }

    /// <summary>What is known of one player, besides its activations.</summary>
    internal sealed class PlayerView
    {
        private long _pauseFrom;
        private long _pauseUntil;
        private long _ticksPausedBefore;

        public Dictionary<string, AxisChange> Axes { get; } = new(Limits.Axes);

        public List<PadChange> Pads { get; } = new();

        public Dictionary<string, BindingChange> Bindings { get; } = new();

        /// <summary>Latched until the next poll.</summary>
        public Dictionary<string, Edge> Triggered { get; } = new();

        /// <summary>Latched until the next poll.</summary>
        public HashSet<string> Ended { get; } = new();

        /// <summary>The player's own time, which a pause holds still.</summary>
        public long Clock(long tick) => tick - TicksPausedBefore(tick);

        /// <summary>For how many ticks, counting this one, the timers stand still.</summary>
        public long PauseLeft(long tick) => Math.Max(0, _pauseUntil - Math.Max(tick, _pauseFrom));

        public void Apply(PlayerLine line)
        {
            switch (line)
            {
                case PadChange { IsPlugged: true } pad:
                    Pads.Add(pad);
                    break;
                case PadChange pad:
                    if (Pads.Find(each => each.Name == pad.Name) is { } same) Pads.Remove(same);
                    break;
                case PauseChange pause:
                    _ticksPausedBefore = TicksPausedBefore(pause.Tick);
                    _pauseFrom = pause.Tick;
                    _pauseUntil = pause.Tick + Math.Min(pause.Ticks, long.MaxValue - pause.Tick);
                    break;
                case BindingChange change:
                    Bindings[change.Action] = change;
                    break;
            }
        }

        /// <summary>Forgets all but the latches.</summary>
        public void GoNeutral()
        {
            Axes.Clear();
            Pads.Clear();
            Bindings.Clear();
            _pauseFrom = _pauseUntil = _ticksPausedBefore = 0;
        }

        private long TicksPausedBefore(long tick) =>
            _ticksPausedBefore + Math.Max(0, Math.Min(tick, _pauseUntil) - _pauseFrom);
    }
}
