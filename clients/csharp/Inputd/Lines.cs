#nullable enable
namespace Inputd
{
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

    /// <summary>The player's bindings for an action are now these.</summary>
    public sealed class BindingChange : PlayerLine
    {
        internal BindingChange(string action, string[] bind) => (Action, Bind) = (action, bind);

        public string Action { get; }

        public IReadOnlyList<string> Bind { get; }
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
