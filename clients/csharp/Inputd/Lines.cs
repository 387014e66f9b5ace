#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;

    /// <summary>Something that happened to one player on one tick.</summary>
    public abstract class PlayerLine
    {
        private protected PlayerLine() { }

        public long Tick { get; internal set; }

        /// <summary>The tick's game time.</summary>
        public long TimeNs { get; internal set; }

        public int Player { get; internal set; }
    }

    /// <summary>A pad came to the player's seat, or left it.</summary>
    public sealed class PadChange : PlayerLine
    {
        internal PadChange(string name, bool isPlugged) => (Name, IsPlugged) = (name, isPlugged);

        public string Name { get; }

        public bool IsPlugged { get; }
    }

    /// <summary>Hit-stop. It replaces an earlier pause, and 0 ticks ends one.</summary>
    public sealed class PauseChange : PlayerLine
    {
        internal PauseChange(long ticks) => Ticks = ticks;

        public long Ticks { get; }
    }

    /// <summary>The player's bindings for an action or an axis are now these.</summary>
    public sealed class BindingChange : PlayerLine
    {
        internal BindingChange(string action, string[] bind) => (Action, Bind) = (action, bind);

        public string Action { get; }

        public IReadOnlyList<string> Bind { get; }

        /// <summary>The other actions and sides of its context that share a binding with it.</summary>
        public IReadOnlyList<string> Conflicts { get; internal set; } = Array.Empty<string>();

        /// <summary>Whether <see cref="Action"/> names an axis, which is always a whole one.</summary>
        public bool IsAxis { get; internal set; }

        /// <summary>Whether this ends a <see cref="InputdClient.Listen"/>.</summary>
        public bool IsHeard { get; internal set; }

        internal BindingChange ForSnapshot()
        {
            var copy = (BindingChange)MemberwiseClone();
            copy.IsHeard = false;
            return copy;
        }
    }

    /// <summary>A control of <c>cancel</c> has ended a <see cref="InputdClient.Listen"/>.</summary>
    public sealed class CancelledListen : PlayerLine
    {
        internal CancelledListen(string action, bool isAxis) => (Action, IsAxis) = (action, isAxis);

        /// <summary>The name that was listened for.</summary>
        public string Action { get; }

        public bool IsAxis { get; }
    }

    /// <summary>The player now uses a device of this family.</summary>
    public sealed class DeviceChange : PlayerLine
    {
        internal DeviceChange(string family) => Family = family;

        public string Family { get; }
    }

    /// <summary>From this tick on, the player's scaled time runs at this speed.</summary>
    public sealed class TimeScaleChange : PlayerLine
    {
        internal TimeScaleChange(double scale) => Scale = scale;

        public double Scale { get; }
    }

    /// <summary>The player's pads rumble so, in place of any rumble that runs. All 0 stops it.</summary>
    public sealed class RumbleChange : PlayerLine
    {
        internal RumbleChange(double low, double high, long durationMs) =>
            (Low, High, DurationMs) = (low, high, durationMs);

        public double Low { get; }

        public double High { get; }

        public long DurationMs { get; }
    }

    /// <summary>A rebind was refused, or some saved bindings were skipped.</summary>
    public sealed class PlayerWarning : PlayerLine
    {
        internal PlayerWarning(string text) => Text = text;

        public string Text { get; }
    }

    /// <summary>Why edges may be missing.</summary>
    public enum GapReason
    {
        /// <summary>Nothing was heard from the daemon for 0.5 s.</summary>
        Silence,

        /// <summary>A new connection to the same daemon was made.</summary>
        Reconnect,

        /// <summary>The daemon was restarted, and counts its ticks from 0 again.</summary>
        Restart,

        /// <summary>The game did not poll for so long that what waited was old.</summary>
        Unpolled,
    }

    /// <summary>One tick on which an action is charging or active.</summary>
    public readonly struct Progress
    {
        internal Progress(long tick, Edge edge, long charge) =>
            (Tick, Player, Action, Id, Charge) = (tick, edge.Player, edge.Action, edge.Id, charge);

        public long Tick { get; }

        public int Player { get; }

        public string Action { get; }

        public long? Id { get; }

        /// <summary>The ticks charged so far, or by the time of the trigger.</summary>
        public long Charge { get; }
    }
}
