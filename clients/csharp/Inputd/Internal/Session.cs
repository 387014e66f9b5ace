#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>
    /// The client's end of the protocol, with no socket, thread or clock of its own. It has a link
    /// when connected, an attempt when connecting, and both while the link is silent.
    /// </summary>
    internal sealed class Session
    {
        private const int MostWarnings = 256;

        private readonly Func<ulong> _newId;
        private readonly Action<ArraySegment<byte>> _send;
        private readonly LineReader _reader = new();
        private readonly Outbox _outbox = new();
        private Attempt? _attempt;
        private Welcome? _welcome; // of the latest connection
        private Mailbox? _mailbox;
        private string? _refusal; // of the latest attempt; anyone could have sent it
        private long _firstRefusedNs;
        private ConnectException? _failure; // other than a refusal, until a welcome comes
        private string? _warnedFailure;
        private Dictionary<string, long> _totalsSince = new(); // the tick on which each motion axis became one
        private volatile bool _hasGame;
        private long _ranNs;

        // A game's ids and ticks are those of the stream that it has polled up to.
        private Welcome? _gameWelcome;

        public Session(
            long nowNs,
            Identity identity,
            int? player,
            Func<ulong> newId,
            Action<ArraySegment<byte>> send)
        {
            (_ranNs, Identity, Player, _newId, _send) = (nowNs, identity, player, newId, send);
            StartAttempt(nowNs);
        }

        public Identity Identity { get; }

        public int? Player { get; private set; }

        public Link? Link { get; private set; }

        public DaemonClock Clock { get; } = new();

        public Queue<string> Warnings { get; } = new();

        /// <summary>The table that the first line goes by.</summary>
        public Table? FirstTable { get; private set; }

        /// <summary>The latest.</summary>
        public Legends Legends { get; private set; } = Legends.Empty;

        /// <summary>Of the first snapshot.</summary>
        public Legends FirstLegends { get; private set; } = Legends.Empty;

        /// <summary>Of the first snapshot: motion from before the game.</summary>
        public MotionChange[] FirstTotals { get; private set; } = Array.Empty<MotionChange>();

        /// <summary>Whether the latest daemon has that feature. This alone may be read without the lock.</summary>
        public bool HasGame => _hasGame;

        /// <summary>Whether the first snapshot is in.</summary>
        public bool IsReady { get; private set; }

        public bool IsConnected => _attempt == null;

        /// <summary>Null unless the client is connected, and syncs.</summary>
        public PollSync? Sync => IsConnected ? Link!.Sync : null;

        public bool AwaitsAck => IsConnected && Link!.BacklogBytes > 0;

        public ConnectException? Refusal =>
            _refusal == null ? _failure : Identity.Refused(_refusal, Player);

        /// <summary>When a flush is next needed, if nothing arrives and nothing is given.</summary>
        public long DeadlineNs =>
            _attempt?.SendNs
            ?? Math.Min(Math.Min(Link!.ResendNs, Link.HeardNs + Limits.SilenceNs), _outbox.MotionDueNs(OpenLink));

        private Link? OpenLink => Link?.Welcome == null ? null : Link;

        /// <summary>Whether a first connect should give up. An owner may just have died.</summary>
        public bool IsRefused(long nowNs) =>
            MayPass(_refusal) ? nowNs - _firstRefusedNs > Limits.TakeoverNs : _refusal != null || _failure != null;

        /// <summary>The tick of a poll that ends now.</summary>
        public long Tick(long nowNs) => Sync?.Tick ?? TickByClock(nowNs);

        /// <summary>
        /// Not null if this poll is to be synced. Its request leaves with the next flush, in one
        /// datagram with the acknowledgement.
        /// </summary>
        public PollSync? BeginPoll(long nowNs)
        {
            if (Sync is not PollSync sync || sync.RequestAt(nowNs) is not Request poll) return null;
            if (!_outbox.TryPoll(Link!, poll)) return null;
            sync.NoteAsked(nowNs);
            return sync;
        }

        public void PopLines(long nowNs, ref List<Line> lines) => _mailbox!.PopAll(nowNs, ref lines);

        /// <summary>The game is being given this gap of the lines that were popped, and has this view.</summary>
        public void NoteDelivered(object gap, View view)
        {
            long epoch = _gameWelcome!.Epoch;
            if (ReferenceEquals(gap, _mailbox!.NewStreamGap)) _gameWelcome = _welcome!;
            // A gap may hide a restart, or tables that took a motion axis away and brought it back.
            view.ForgetTotals(total => _gameWelcome.Epoch != epoch || total.Tick < _totalsSince.GetValueOrDefault(total.Axis));
        }

        /// <summary>Until the game is in the stream of a link, only what lasts is kept. False if dropped.</summary>
        public bool Command(long nowNs, Request command)
        {
            if (_gameWelcome!.Epoch != _welcome!.Epoch) command.AtTick = null;
            bool isTaken = _outbox.Command(OpenLink, command, isBehind: _gameWelcome != Link?.Welcome);
            SendRequests(nowNs);
            return isTaken;
        }

        public void Move(long nowNs, string control, double dx, double dy)
        {
            _outbox.Move(OpenLink, control, dx, dy);
            SendRequests(nowNs);
        }

        /// <summary>Sends the motion that has been summed.</summary>
        public void ReleaseMotion(long nowNs)
        {
            _outbox.ReleaseMotion(OpenLink);
            SendRequests(nowNs);
        }

        /// <summary>Returns the last of the ticks. There must be a link with a welcome.</summary>
        public long AllowTicks(long nowNs, long ticks)
        {
            if (!_welcome!.IsStepped)
            {
                throw new InvalidOperationException("Step needs a daemon with `--clock stepped`");
            }
            long last = Math.Max(Link!.SteppedTick, Link.AllowedTick);
            if (ticks > Limits.SteppedSeconds * _mailbox!.Table.TickHz - last)
            {
                throw new ArgumentOutOfRangeException(nameof(ticks), "game time ends after 100 years");
            }
            _outbox.Command(Link, new Request("step") { Tick = last + ticks }, isBehind: false);
            SendRequests(nowNs);
            return Link.AllowedTick = last + ticks;
        }

        public void Receive(long nowNs, ReadOnlySpan<byte> bytes)
        {
            CheckForFreeze(nowNs);
            var datagram = new Datagram(bytes);
            try
            {
                if (datagram.HasEnvelope) Dispatch(nowNs, datagram);
            }
            catch (MalformedException)
            {
                // It is dropped, with no other effect.
            }
        }

        /// <summary>
        /// Sends whatever is due. The socket must have been found empty since
        /// <paramref name="drainedNs"/>, or what waits there would pass for silence.
        /// </summary>
        public void Flush(long nowNs, long drainedNs)
        {
            CheckForFreeze(nowNs);
            long quietNs = drainedNs - Link?.HeardNs ?? 0;
            if (quietNs >= Limits.SilenceNs && IsConnected) FallSilent(nowNs);
            if (quietNs >= Limits.ForgetNs) Link = null;
            SendRequests(nowNs);
            _attempt?.Flush(nowNs, Player, resume: Link?.Connection);
        }

        /// <summary>Something other than a refusal keeps the client from connecting.</summary>
        public void NoteFailure(ConnectFailure reason, string cause)
        {
            (_failure, _refusal) = (Identity.Failed(reason, cause), null);
            WarnOfRefusal();
        }

        /// <summary>Frees the player at once.</summary>
        public void Leave()
        {
            Link?.Leave();
            _attempt?.Link?.Leave();
        }

        private static bool MayPass(string? refusal) => refusal is "owned" or "full";

        /// <summary>The last tick whose lines should have arrived.</summary>
        private long TickByClock(long nowNs) =>
            Times.LastTickDue(Clock.ArrivedNs(nowNs), _mailbox!.Table.TickHz);

        private void SendRequests(long nowNs)
        {
            _outbox.ReleaseDueMotion(nowNs, OpenLink);
            if (IsConnected) Link!.Flush(nowNs);
        }

        private void StartAttempt(long sendNs) =>
            _attempt = new Attempt(_newId(), Identity, _send, sendNs);

        // What the socket gathered while this process stood still is old presses.
        private void CheckForFreeze(long nowNs)
        {
            long limitNs = _welcome?.IsStepped == true ? Limits.ForgetNs : Limits.FrozenNs;
            if (nowNs - _ranNs > limitNs) GiveUp(nowNs);
            _ranNs = nowNs;
        }

        private void FallSilent(long sendNs)
        {
            StartAttempt(sendNs);
            _mailbox?.FallSilent();
        }

        private void GiveUp(long sendNs)
        {
            Leave();
            Link = null;
            FallSilent(sendNs);
        }

        private void Dispatch(long nowNs, Datagram datagram)
        {
            Attempt? attempt = datagram.Connection == _attempt?.Connection ? _attempt : null;
            Link? link = datagram.Connection == Link?.Connection ? Link : attempt?.Link;
            switch (datagram.Kind)
            {
                case DatagramKind.Refusal when attempt != null:
                    ReceiveRefusal(nowNs, datagram.ReadBody()["reason"].Str);
                    break;
                case DatagramKind.Challenge:
                    attempt?.ReceiveChallenge(nowNs, datagram);
                    break;
                case DatagramKind.Down when link != null && link.Receive(nowNs, datagram, Clock):
                    KeepOnly(link);
                    if (link.Welcome != null) _outbox.Lasting.NoteDown(link.AckedBytes, TickByClock(Clock.ReadNs));
                    ReceiveMessages(nowNs, link);
                    break;
            }
        }

        private void ReceiveRefusal(long nowNs, string reason)
        {
            StartAttempt(nowNs + Limits.HandshakeResendNs);
            if (reason == "cookie") return; // a fresh attempt cures it
            if (!MayPass(_refusal)) _firstRefusedNs = nowNs;
            _refusal = reason;
            // As a rule the owner is this game's own last connection, which is about to give way.
            if (reason != "owned" || IsRefused(nowNs)) WarnOfRefusal();
        }

        private void KeepOnly(Link link)
        {
            if (link != Link) link.Queue(Identity.Config);
            if (link.Welcome != null)
            {
                _mailbox!.Resume();
                (_failure, _warnedFailure) = (null, null);
            }
            Link = link;
            (_attempt, _refusal) = (null, null);
        }

        private void ReceiveMessages(long nowNs, Link link)
        {
            while (link == Link && link.TryPopFrame(out ReadOnlySpan<byte> frame))
            {
                try
                {
                    Packed message = Packed.ReadMap(frame);
                    if (!message["type"].Is("part")) ReceiveMessage(nowNs, link, message);
                    else if (link.Joiner.Add(message, out var whole)) ReceiveMessage(nowNs, link, Packed.ReadMap(whole));
                }
                catch (MalformedException)
                {
                    // It is skipped, and the stream goes on.
                }
            }
        }

        private void ReceiveMessage(long nowNs, Link link, Packed message)
        {
            Packed type = message["type"];
            if (type.Is("welcome")) ReceiveWelcome(nowNs, link, new Welcome(message));
            else if (link.Welcome == null && type.Is("rejected")) Reject(nowNs, message["text"].Str);
            else if (link.Welcome == null) return;
            else if (type.Is("ready")) ReceiveReady();
            else if (type.Is("legend")) Legends = Legends.With(new LegendChange(message));
            else if (type.Is("settled")) _outbox.Lasting.NoteSettled(new Settled(message));
            else if (type.Is("stepped")) link.SteppedTick = message["tick"].Int;
            else if (type.Is("polled") && link.Sync != null) link.Sync.Answer = new Polled(message);
            else if (type.Is("refused")) Warn($"inputd refused {message["text"].Str}");
            else if (_reader.Read(message) is Line line) ReceiveLine(nowNs, line);
        }

        private void ReceiveWelcome(long nowNs, Link link, Welcome welcome)
        {
            if (Identity.Config != null && !welcome.HasGame)
            {
                Reject(nowNs, $"a game's own config {Wording.TooOld}");
                return;
            }
            GapReason reason =
                welcome.Epoch == _welcome?.Epoch ? GapReason.Reconnect : GapReason.Restart;
            if (_mailbox == null) _mailbox = new Mailbox(nowNs, welcome);
            else _mailbox.StartAgain(reason, welcome);
            _reader.LearnNames(welcome.Table);
            _gameWelcome ??= welcome;
            _welcome = link.Welcome = welcome;
            (_hasGame, _totalsSince, _failure, _warnedFailure) = (welcome.HasGame, welcome.TotalsSince, null, null);
            foreach (string type in _outbox.Open(link, hasRestarted: reason == GapReason.Restart))
            {
                Warn($"{Identity.Address}: {type} was not sent again. It {Wording.TooOld}");
            }
            link.SteppedTick = welcome.Tick;
            if (Identity.WantsSync && welcome.Offers("sync") && !welcome.IsStepped) link.Sync = new PollSync(welcome);
            FirstTable ??= welcome.Table;
            Player = welcome.Player;
        }

        private void Reject(long nowNs, string cause)
        {
            NoteFailure(ConnectFailure.Config, cause);
            GiveUp(nowNs + Limits.RejectedRestNs);
        }

        private void ReceiveReady()
        {
            if (!IsReady) (FirstLegends, FirstTotals, IsReady) = (Legends, _mailbox!.Totals.ToArray(), true);
        }

        private void ReceiveLine(long nowNs, in Line line)
        {
            if (line.Body is TableChange reload) NoteReload(reload);
            _mailbox!.Put(nowNs, line);
            if (line.Body is BindingChange change && !_hasGame) _outbox.Lasting.NoteRebound(change);
            if (line.Body is PlayerWarning warning) Warn($"player {warning.Player}: {warning.Text}");
            if (line.Body is Goodbye) GiveUp(nowNs + Limits.SilenceNs);
        }

        private void NoteReload(TableChange reload)
        {
            _outbox.Lasting.ReloadTick = reload.Tick;
            var since = new Dictionary<string, long>();
            foreach (AxisInfo axis in reload.Table.Axes.Where(each => each.IsMotion))
            {
                bool wasMotion = _mailbox!.Table.Axes.Any(old => old.IsMotion && old.Name == axis.Name);
                since[axis.Name] = wasMotion ? _totalsSince.GetValueOrDefault(axis.Name) : reload.Tick;
            }
            _totalsSince = since;
        }

        /// <summary>Once for as long as it stays the same. A first connect throws it instead.</summary>
        private void WarnOfRefusal()
        {
            string text = Refusal!.Message;
            if (IsReady && text != _warnedFailure) Warn($"cannot reconnect to {text}");
            _warnedFailure = text;
        }

        private void Warn(string text)
        {
            if (Warnings.Count == MostWarnings) Warnings.Dequeue();
            Warnings.Enqueue(Wording.Printable(text));
        }
    }
}
