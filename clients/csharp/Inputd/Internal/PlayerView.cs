#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>An action that is charging or active.</summary>
    internal sealed class Activation
    {
        public Activation(Edge begin, long beganParts) =>
            (Begin, Latest, BeganParts) = (begin, begin, beganParts);

        public Edge Begin { get; }

        /// <summary>The begin, and then the trigger.</summary>
        public Edge Latest { get; set; }

        /// <summary>On its action's clock, in 256ths of a tick.</summary>
        public long BeganParts { get; }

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
        private long _scaledSince; // on the player's clock
        private long _scaledParts; // as of then
        private readonly Dictionary<string, AxisValue> _deltas = new(Limits.Axes); // latched

        public Dictionary<string, AxisChange> Axes { get; } = new(Limits.Axes);

        public List<PadChange> Pads { get; } = new();

        /// <summary>The last motion of each axis. A gap keeps these.</summary>
        public Dictionary<string, MotionChange> Totals { get; } = new(Limits.Axes);

        public Dictionary<(bool IsAxis, string Name), BindingChange> Bindings { get; } = new();

        public DeviceChange? Device { get; private set; }

        public double TimeScale { get; private set; } = 1;

        /// <summary>Latched until the next poll.</summary>
        public Dictionary<string, Edge> Triggered { get; } = new();

        /// <summary>Latched until the next poll.</summary>
        public HashSet<string> Ended { get; } = new();

        public AxisValue Delta(string axis) => _deltas.GetValueOrDefault(axis, new AxisValue(0, 0, 2));

        /// <summary>What the clock of such an action reads, in 256ths of a tick.</summary>
        public long Parts(long tick, bool isUnscaled) => isUnscaled
            ? Clock(tick) * Limits.TickParts
            : _scaledParts + (Clock(tick) - _scaledSince) * (long)Math.Round(TimeScale * Limits.TickParts);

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
                    Bindings[(change.IsAxis, change.Action)] = change;
                    break;
                case DeviceChange device:
                    Device = device;
                    break;
                case TimeScaleChange change:
                    (_scaledParts, _scaledSince) = (Parts(change.Tick, isUnscaled: false), Clock(change.Tick));
                    TimeScale = change.Scale is >= 0 and <= Limits.TimeScale ? change.Scale : 1;
                    break;
            }
        }

        // Lines may be skipped, so it goes by totals alone.
        public void Apply(in MotionChange motion)
        {
            AxisValue from = Totals.GetValueOrDefault(motion.Axis).Total, to = motion.Total, sum = Delta(motion.Axis);
            _deltas[motion.Axis] = new AxisValue(sum.X + (to.X - from.X), sum.Y + (to.Y - from.Y), 2);
            Totals[motion.Axis] = motion;
        }

        public void ClearLatches()
        {
            Triggered.Clear();
            Ended.Clear();
            _deltas.Clear();
        }

        /// <summary>Forgets all but the latches and the totals.</summary>
        public void GoNeutral()
        {
            Axes.Clear();
            Pads.Clear();
            Bindings.Clear();
            _pauseFrom = _pauseUntil = _ticksPausedBefore = _scaledSince = _scaledParts = 0;
            (Device, TimeScale) = (null, 1);
        }

        /// <summary>The player's own time, which a pause holds still.</summary>
        private long Clock(long tick) => tick - TicksPausedBefore(tick);

        private long TicksPausedBefore(long tick) =>
            _ticksPausedBefore + Math.Max(0, Math.Min(tick, _pauseUntil) - _pauseFrom);
    }
}
