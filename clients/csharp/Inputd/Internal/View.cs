#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>
    /// Lines in, state out. Whatever it is given, the edges that it takes have the three shapes of
    /// an activation.
    /// </summary>
    internal sealed class View
    {
        private static readonly string[] SidesOfOne = { "negative", "positive" };
        private static readonly string[] SidesOfTwo = { "left", "right", "up", "down" };

        private readonly PlayerView?[] _players = new PlayerView?[1 + Limits.Players];

        public View(Table table, int player)
        {
            Table = table;
            LearnNames();
            _players[player] = new PlayerView(); // now, so that no poll has to
        }

        public Table Table { get; private set; }

        /// <summary>Of the newest line, or as far as <see cref="Advance"/> was told.</summary>
        public long Tick { get; private set; }

        /// <summary>Of all players, in the order they began.</summary>
        public List<Activation> Open { get; } = new();

        /// <summary>Of all players.</summary>
        public IEnumerable<MotionChange> Totals => _players.OfType<PlayerView>().SelectMany(each => each.Totals.Values);

        // A name that a reload took away stays in these and reads neutral, so that the game runs on.

        public Dictionary<string, ActionInfo> Actions { get; } = new();

        public Dictionary<string, int> Dimensions { get; } = new();

        public HashSet<string> AxesAndSides { get; } = new();

        public HashSet<string> MotionAxes { get; } = new();

        public HashSet<string> Flags { get; } = new();

        public HashSet<string> Contexts { get; } = new();

        private long TimeNs => Times.TickTimeNs(Tick, Table.TickHz);

        public PlayerView Player(int number) => _players[number] ??= new PlayerView();

        public Activation? Find(int player, string action)
        {
            foreach (Activation open in Open)
            {
                if (open.Begin.Player == player && open.Begin.Action == action) return open;
            }
            return null;
        }

        public long Charge(Activation open, long tick)
        {
            if (open.IsActive) return open.Latest.Charge ?? 0;
            long charge = ChargedParts(open, tick) / Limits.TickParts;
            long? most = Actions.GetValueOrDefault(open.Begin.Action)?.MaxChargeTicks;
            return Math.Min(charge, most ?? charge);
        }

        public void Advance(long tick) => Tick = Math.Max(Tick, tick);

        public void ClearLatches()
        {
            foreach (PlayerView? player in _players) player?.ClearLatches();
        }

        public void ForgetTotals(Func<MotionChange, bool> hasEnded)
        {
            foreach (MotionChange total in Totals.Where(hasEnded).ToArray()) Player(total.Player).Totals.Remove(total.Axis);
        }

        /// <summary>An edge to apply before the line. Ask until there is none.</summary>
        public Edge? ClosingEdgeFor(in Line line)
        {
            if (line.Tick is long tick) Advance(tick);
            Activation? open = line.Body switch
            {
                GapReason or Goodbye => Open.OrderBy(each => each.Begin.Player).FirstOrDefault(),
                Edge { Kind: EdgeKind.Begin } begin => Find(begin.Player, begin.Action),
                _ => null,
            };
            if (open == null) return null;
            return new Edge(open.Begin.Action, open.IsActive ? EdgeKind.Interrupt : EdgeKind.Cancel)
            {
                Tick = Tick,
                TimeNs = TimeNs,
                Player = open.Begin.Player,
                Id = open.Begin.Id,
                Reason = line.Body is Goodbye ? "shutdown" : "gap",
                IsSynthetic = true,
            };
        }

        /// <summary>Returns false for an edge that does not fit, which is dropped.</summary>
        public bool Apply(in Line line)
        {
            switch (line.Body)
            {
                case null:
                    Player(line.Axis.Player).Axes[line.Axis.Axis] = line.Axis;
                    break;
                case Motion:
                    Player(line.Motion.Player).Apply(line.Motion);
                    break;
                case Edge edge:
                    return ApplyEdge(edge);
                case PlayerLine other:
                    Player(other.Player).Apply(other);
                    break;
                case TableChange change:
                    ApplyTable(change.Table);
                    break;
                case GapReason or Goodbye:
                    foreach (PlayerView? player in _players) player?.GoNeutral();
                    if (line.Body is Goodbye or GapReason.Restart) ForgetTotals(_ => true);
                    Tick = 0; // what follows may count from 0 again
                    break;
            }
            return true;
        }

        /// <summary>The lines that take a neutral view to this state.</summary>
        public IEnumerable<Line> Snapshot() => Enumerable.Range(1, Limits.Players)
            .Where(number => _players[number] != null)
            .SelectMany(SnapshotOf);

        private IEnumerable<Line> SnapshotOf(int number)
        {
            PlayerView player = Player(number);
            foreach (PadChange pad in player.Pads) yield return new Line(pad);
            foreach (BindingChange binding in player.Bindings.Values.OrderBy(each => each.IsAxis))
            {
                yield return new Line(binding.ForSnapshot());
            }
            if (player.Device != null) yield return new Line(player.Device);
            if (player.TimeScale != 1) yield return AsOfNow(new TimeScaleChange(player.TimeScale), number);
            if (player.PauseLeft(Tick) is > 0 and long left) yield return AsOfNow(new PauseChange(left), number);
            foreach (Activation open in Open.Where(each => each.Begin.Player == number))
            {
                long charge = Charge(open, Tick), fraction = ChargedParts(open, Tick) % Limits.TickParts;
                Edge begin = open.Begin.ForSnapshot(Tick, TimeNs, charge);
                if (!open.IsActive) begin.Fraction = fraction == 0 ? null : fraction;
                yield return new Line(begin);
                if (open.IsActive) yield return new Line(open.Latest.ForSnapshot(Tick, TimeNs, charge));
            }
            foreach (AxisChange axis in player.Axes.Values) yield return new Line(axis);
            foreach (MotionChange last in player.Totals.Values)
            {
                MotionChange total = last;
                (total.Delta, total.IsSynthetic) = (new AxisValue(0, 0, 2), true);
                yield return new Line(total);
            }
        }

        private Line AsOfNow(PlayerLine line, int player)
        {
            (line.Tick, line.TimeNs, line.Player) = (Tick, TimeNs, player);
            return new Line(line);
        }

        /// <summary>What the clock of the edge's action reads.</summary>
        private long Parts(Edge edge, long tick) =>
            Player(edge.Player).Parts(tick, Actions.GetValueOrDefault(edge.Action)?.IsUnscaled == true);

        private long ChargedParts(Activation open, long tick) => Math.Max(0, Parts(open.Begin, tick) - open.BeganParts);

        private static bool Fits(Edge edge, Activation? open) => edge.Kind switch
        {
            EdgeKind.Missed => true,
            EdgeKind.Begin => open == null,
            EdgeKind.Trigger or EdgeKind.Cancel => open?.IsActive == false && open.Begin.Id == edge.Id,
            _ => open?.IsActive == true && open.Begin.Id == edge.Id,
        };

        private bool ApplyEdge(Edge edge)
        {
            Activation? open = Find(edge.Player, edge.Action);
            if (!Fits(edge, open)) return false;
            PlayerView player = Player(edge.Player);
            switch (edge.Kind)
            {
                case EdgeKind.Begin:
                    long chargedParts = (edge.Charge ?? 0) * Limits.TickParts + (edge.Fraction ?? 0);
                    Open.Add(new Activation(edge, Parts(edge, edge.Tick) - chargedParts));
                    break;
                case EdgeKind.Trigger:
                    open!.Latest = edge;
                    // A snapshot's trigger is an old press, which the game must not act on anew.
                    if (!edge.IsSynthetic) player.Triggered[edge.Action] = edge;
                    break;
                case EdgeKind.End or EdgeKind.Interrupt or EdgeKind.Cancel:
                    Open.Remove(open!);
                    if (open!.IsActive) player.Ended.Add(edge.Action);
                    break;
            }
            return true;
        }

        private void ApplyTable(Table table)
        {
            Table = table;
            LearnNames();
            ForgetTotals(total => !Table.Axes.Any(axis => axis.Name == total.Axis && axis.IsMotion));
            foreach (PlayerView player in _players.OfType<PlayerView>())
            {
                foreach (AxisChange stale in player.Axes.Values.Where(IsNotInTable).ToArray())
                {
                    player.Axes.Remove(stale.Axis);
                }
            }
        }

        private bool IsNotInTable(AxisChange change) =>
            !Table.Axes.Any(axis =>
                axis.Name == change.Axis && axis.Dimensions == change.Value.Dimensions);

        private void LearnNames()
        {
            foreach (ActionInfo action in Table.Actions) Actions[action.Name] = action;
            foreach (AxisInfo axis in Table.Axes)
            {
                Dimensions[axis.Name] = axis.Dimensions;
                if (axis.IsMotion) MotionAxes.Add(axis.Name);
                AxesAndSides.Add(axis.Name);
                AxesAndSides.UnionWith((axis.Dimensions == 1 ? SidesOfOne : SidesOfTwo).Select(side => $"{axis.Name}.{side}"));
            }
            Flags.UnionWith(Table.Flags);
            Contexts.UnionWith(Table.Contexts);
        }
    }
}
