#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
    using Inputd.Internal;

    public sealed partial class InputdClient
    {
        // Or a daemon that names a far tick could keep a poll from ever returning.
        private const long MostTicksMadeUp = 100_000;

        private readonly Dictionary<string, ActionEvents> _events = new();

        // Kept between polls, so that a handler that throws costs the game no later line.
        private List<Line> _lines = new(Mailbox.UsualLines);
        private int _delivered;
        private bool _wasCutShort;
        private bool _isPolling;

        /// <summary>Every edge of every action, before the action's own event.</summary>
        public event Action<Edge>? EdgeArrived;

        public event Action<AxisChange>? AxisChanged;

        public event Action<MotionChange>? Moved;

        public event Action<PadChange>? PadChanged;

        public event Action<PauseChange>? PauseChanged;

        public event Action<BindingChange>? BindingChanged;

        public event Action<CancelledListen>? ListenCancelled;

        public event Action<DeviceChange>? DeviceChanged;

        public event Action<TimeScaleChange>? TimeScaleChanged;

        public event Action<RumbleChange>? RumbleChanged;

        /// <summary>For a controls menu to show. <see cref="Warned"/> has the text too.</summary>
        public event Action<PlayerWarning>? WarningArrived;

        /// <summary>The config was reloaded, or may have been during a gap.</summary>
        public event Action<Table>? TableChanged;

        /// <summary>Edges may be missing. Every open activation has just been closed.</summary>
        public event Action<GapReason>? GapOccurred;

        /// <summary>The daemon said goodbye. The client waits for another to start.</summary>
        public event Action? DaemonStopped;

        /// <summary>
        /// For the log: a command or a reconnect was refused. With no handler, the text goes to
        /// standard error.
        /// </summary>
        public event Action<string>? Warned;

        /// <summary>The events of one action: <c>pad.On("jump").Triggered += Jump;</c></summary>
        public ActionEvents On(string action)
        {
            if (!_events.TryGetValue(KnownAction(action), out ActionEvents? events))
            {
                _events[action] = events = new ActionEvents();
            }
            return events;
        }

        /// <summary>
        /// Brings the state up to date and raises the events. Call it once a frame. It waits
        /// only with <c>sync</c>, for at most 4 ms. If a handler throws, the next poll goes on from
        /// the next line.
        /// </summary>
        public void Poll()
        {
            CheckThatItMayPoll();
            if (!_wasCutShort) _view.ClearLatches();
            _isPolling = _wasCutShort = true;
            try
            {
                long tick = Fetch();
                DeliverLines(tick);
                _view.Advance(tick);
                RunTicksBefore(tick + 1);
                DeliverWarnings();
                _wasCutShort = false;
            }
            finally
            {
                _isPolling = false;
                _lines.RemoveRange(0, _delivered);
                _delivered = 0;
            }
        }

        private void CheckThatItMayPoll()
        {
            CheckThatItIsOpen();
            if (_isPolling) throw new InvalidOperationException("a handler may not poll or step");
        }

        private long Fetch()
        {
            long beganNs = _nowNs();
            ReleaseMotionOfThisThread();
            lock (_session)
            {
                if (_session.BeginPoll(beganNs) is PollSync sync) AwaitFrame(sync, beganNs);
                long nowNs = _nowNs();
                _session.PopLines(nowNs, ref _lines);
                _legends = _session.Legends;
                return _session.Tick(nowNs);
            }
        }

        // It reads the socket itself, since a hand-over between threads needs a timed wait on a
        // monitor, which no runtime keeps to the millisecond.
        private void AwaitFrame(PollSync sync, long beganNs)
        {
            long untilNs = beganNs + Limits.MaxPollWaitNs;
            _transport.Exchange();
            while (sync == _session.Sync && sync.IsAwaited && _nowNs() < untilNs)
            {
                _transport.Doze(Math.Min(_session.DeadlineNs, untilNs) - _nowNs());
                _transport.Exchange();
            }
            sync.NoteWaited(beganNs);
        }

        private void DeliverLines(long currentTick)
        {
            while (_delivered < _lines.Count)
            {
                Line line = _lines[_delivered];
                if (line.Tick is long tick) RunTicksBefore(tick);
                if (_view.ClosingEdgeFor(line) is Edge closing) line = new Line(closing);
                else _delivered++;
                if (_view.Apply(line)) Raise(line, currentTick);
            }
        }

        private void Raise(in Line line, long currentTick)
        {
            switch (line.Body)
            {
                case null: AxisChanged?.Invoke(line.Axis); break;
                case Motion: Moved?.Invoke(line.Motion); break;
                case Edge edge: RaiseEdge(edge, currentTick); break;
                case PadChange pad: PadChanged?.Invoke(pad); break;
                case PauseChange pause: PauseChanged?.Invoke(pause); break;
                case DeviceChange device: DeviceChanged?.Invoke(device); break;
                case TimeScaleChange scale: TimeScaleChanged?.Invoke(scale); break;
                case RumbleChange rumble: RumbleChanged?.Invoke(rumble); break;
                case PlayerWarning warning: WarningArrived?.Invoke(warning); break;
                case TableChange change: TableChanged?.Invoke(change.Table); break;
                case GapReason: RaiseGap(line.Body); break;
                case BindingChange binding:
                    if (binding.IsHeard) EndListening(binding.Action, binding.IsAxis);
                    BindingChanged?.Invoke(binding);
                    break;
                case CancelledListen cancelled:
                    EndListening(cancelled.Action, cancelled.IsAxis);
                    ListenCancelled?.Invoke(cancelled);
                    break;
                case Goodbye:
                    _listening = null;
                    DaemonStopped?.Invoke();
                    break;
            }
        }

        private void RaiseGap(object gap)
        {
            lock (_session) _session.NoteDelivered(gap, _view);
            // That gap may hide the end of a listen. If it does not, the daemon still listens.
            if (gap is GapReason.Unpolled && _listening != null && _session.HasGame && !_isDisposed) Listen(null);
            if (gap is not GapReason.Silence) _listening = null;
            GapOccurred?.Invoke((GapReason)gap);
        }

        private void RaiseEdge(Edge edge, long currentTick)
        {
            if (edge.Kind != EdgeKind.Missed && _view.Find(edge.Player, edge.Action) is { } open)
            {
                // A snapshot may be dated long ago, when the last thing happened.
                open.NextTick = edge.IsSynthetic ? Math.Max(edge.Tick, currentTick) : edge.Tick;
            }
            EdgeArrived?.Invoke(edge);
            _events.GetValueOrDefault(edge.Action)?.ForEdge(edge.Kind)?.Invoke(edge);
        }

        /// <summary>Raises Charging and Updated for the ticks that lack them, oldest first.</summary>
        private void RunTicksBefore(long end)
        {
            while (EarliestDueBefore(end) is Activation due)
            {
                long tick = Math.Max(due.NextTick, end - MostTicksMadeUp);
                Action<Progress>? handler =
                    _events.GetValueOrDefault(due.Begin.Action)?.ForTick(due.IsActive);
                due.NextTick = handler == null ? end : tick + 1;
                handler?.Invoke(new Progress(tick, due.Begin, _view.Charge(due, tick)));
            }
        }

        private Activation? EarliestDueBefore(long end)
        {
            Activation? earliest = null;
            foreach (Activation open in _view.Open)
            {
                if (open.NextTick < (earliest?.NextTick ?? end)) earliest = open;
            }
            return earliest;
        }

        private void DeliverWarnings()
        {
            while (true)
            {
                string? text;
                lock (_session)
                {
                    if (!_session.Warnings.TryDequeue(out text)) return;
                }
                if (Warned == null) Console.Error.WriteLine(text);
                else Warned(text);
            }
        }
    }
}
