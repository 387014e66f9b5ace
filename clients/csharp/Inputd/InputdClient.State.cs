#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
    using Inputd.Internal;

    // State is as of the last poll. Only a client that watches everyone needs to name a player.
    public sealed partial class InputdClient
    {
        /// <summary>The tick rate, and the config's actions, axes, flags and contexts.</summary>
        public Table Table => _view.Table;

        /// <summary>The last tick that had run at the last poll.</summary>
        public long Tick => _view.Tick;

        public bool IsActive(string action, int? player = null) =>
            Find(action, player)?.IsActive == true;

        public bool IsCharging(string action, int? player = null) =>
            Find(action, player)?.IsActive == false;

        /// <summary>Whether the last poll brought a trigger, other than a snapshot's.</summary>
        public bool JustTriggered(string action, int? player = null) =>
            LatchedTrigger(action, player) != null;

        /// <summary>Whether the last poll brought an end or an interrupt.</summary>
        public bool JustEnded(string action, int? player = null) =>
            _view.Player(KnownPlayer(player)).Ended.Contains(KnownAction(action));

        /// <summary>Ticks charged so far; once triggered, the trigger's; when idle, 0.</summary>
        public long Charge(string action, int? player = null) =>
            LatchedTrigger(action, player)?.Charge
            ?? (Find(action, player) is Activation open ? _view.Charge(open, Tick) : 0);

        /// <summary>How hard the control was pressed at the trigger; when idle, 0.</summary>
        public double Strength(string action, int? player = null) =>
            (LatchedTrigger(action, player) ?? Find(action, player)?.Latest)?.Strength ?? 0;

        public AxisValue Axis(string name, int? player = null) =>
            _view.Player(KnownPlayer(player)).Axes.TryGetValue(KnownAxis(name), out AxisChange change)
                ? change.Value
                : new AxisValue(0, 0, _view.Dimensions[name]);

        /// <summary>How far a motion axis has moved since the poll before the last.</summary>
        public AxisValue Delta(string name, int? player = null)
        {
            CheckThatItHasGame(nameof(Delta));
            if (!_view.MotionAxes.Contains(KnownAxis(name)))
            {
                throw new ArgumentException(Wording.Printable($"{name} is bound to no mouse or gyro. Read it with Axis"));
            }
            return _view.Player(KnownPlayer(player)).Delta(name);
        }

        private Activation? Find(string action, int? player) =>
            _view.Find(KnownPlayer(player), KnownAction(action));

        private Edge? LatchedTrigger(string action, int? player) =>
            _view.Player(KnownPlayer(player)).Triggered.GetValueOrDefault(KnownAction(action));

        private string KnownAction(string name) =>
            _view.Actions.ContainsKey(name)
                ? name
                : throw Wording.NoSuch("action", name, _view.Actions.Keys);

        private string KnownAxis(string name) =>
            _view.Dimensions.ContainsKey(name) ? name : throw Wording.NoSuch("axis", name, _view.Dimensions.Keys);

        private int KnownPlayer(int? player)
        {
            int number = player ?? Player;
            if (number >= 1 && number <= Limits.Players && number == (_followed ?? number))
            {
                return number;
            }
            string followed = _followed == null ? $"players 1 to {Limits.Players}" : $"player {Player}";
            throw new ArgumentOutOfRangeException(
                nameof(player), $"this client follows only {followed}, not {number}");
        }
    }
}
