#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;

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
        private readonly LastingCommands _lasting = new();
        private readonly Packer _packer = new();
        private Attempt? _attempt;
        private Welcome? _welcome; // of the latest connection
        private Mailbox? _mailbox;
        private string? _refusal; // of the latest attempt; anyone could have sent it
        private long _firstRefusedNs;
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

        /// <summary>Whether the first snapshot is in.</summary>
        public bool IsReady { get; private set; }

        public bool IsConnected => _attempt == null;

        /// <summary>Null unless the client is connected, and syncs.</summary>
        public PollSync? Sync => IsConnected ? Link!.Sync : null;

        public bool AwaitsAck => IsConnected && Link!.HasBacklog;

        public ConnectException? Refusal =>
            _refusal == null ? null : Identity.Refused(_refusal, Player);

        /// <summary>When a flush is next needed, if nothing arrives and nothing is given.</summary>
        public long DeadlineNs =>
            _attempt?.SendNs ?? Math.Min(Link!.ResendNs, Link.HeardNs + Limits.SilenceNs);

        /// <summary>Whether a first connect should give up. An owner may just have died.</summary>
        public bool IsRefused(long nowNs) =>
            _refusal is "owned" or "full"
                ? nowNs - _firstRefusedNs > Limits.TakeoverNs
                : _refusal != null;

        /// <summary>The tick of a poll that ends now.</summary>
        public long Tick(long nowNs) => Sync?.Tick ?? TickByClock(nowNs);

        /// <summary>
        /// Not null if this poll is to be synced. Its request leaves with the next flush, in one
        /// datagram with the acknowledgement.
        /// </summary>
        public PollSync? BeginPoll(long nowNs)
        {
            if (Sync is not PollSync sync || sync.RequestAt(nowNs) is not Request poll) return null;
            ReadOnlySpan<byte> frame = poll.ToFrame(_packer);
            if (!Link!.HasRoomFor(frame)) return null;
            Link.Queue(frame);
            sync.NoteAsked(nowNs);
            return sync;
        }

        public void PopLines(long nowNs, ref List<Line> lines) => _mailbox!.PopAll(nowNs, ref lines);

        /// <summary>The game is being given this gap of the lines that were popped.</summary>
        public void NoteDelivered(object gap)
        {
            if (ReferenceEquals(gap, _mailbox!.NewStreamGap)) _gameWelcome = _welcome;
        }

        /// <summary>Until the game is in the stream of a link, only what lasts is kept.</summary>
        public void Command(long nowNs, Request command)
        {
            if (_gameWelcome!.Epoch != _welcome!.Epoch) command.AtTick = null;
            if (_gameWelcome == Link?.Welcome || LastingCommands.Lasts(command)) Give(nowNs, command);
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
            Give(nowNs, new Request("step") { Tick = last + ticks });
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
            if (_attempt == null) Link!.Flush(nowNs);
            else _attempt.Flush(nowNs, Player, resume: Link?.Connection);
        }

        /// <summary>Frees the player at once.</summary>
        public void Leave()
        {
            Link?.Leave();
            _attempt?.Link?.Leave();
        }

        /// <summary>The last tick whose lines should have arrived.</summary>
        private long TickByClock(long nowNs) =>
            Times.LastTickDue(Clock.ArrivedNs(nowNs), _mailbox!.Table.TickHz);

        private void Give(long nowNs, Request request)
        {
            ReadOnlySpan<byte> frame = request.ToFrame(_packer);
            if (Link?.HasRoomFor(frame) == false)
            {
                throw new InvalidOperationException("commands come faster than the daemon takes them");
            }
            _lasting.NoteCommand(request, Link?.Welcome == null ? LastingCommands.Unknown : Link.Queue(frame));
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
                    if (link.Welcome != null) _lasting.NoteDown(link.AckedBytes, TickByClock(Clock.ReadNs));
                    ReceiveMessages(nowNs, link);
                    break;
            }
        }

        private void ReceiveRefusal(long nowNs, string reason)
        {
            StartAttempt(nowNs + Limits.HandshakeResendNs);
            if (reason == "cookie" || reason == _refusal) return; // a fresh attempt cures the first
            if (_refusal == null) _firstRefusedNs = nowNs;
            _refusal = reason;
            if (IsReady) Warn($"cannot reconnect to {Refusal!.Message}");
        }

        private void KeepOnly(Link link)
        {
            if (link == Link && link.Welcome != null) _mailbox!.Resume();
            Link = link;
            (_attempt, _refusal) = (null, null);
        }

        private void ReceiveMessages(long nowNs, Link link)
        {
            while (link == Link && link.TryPopFrame(out ReadOnlySpan<byte> frame))
            {
                try
                {
                    ReceiveMessage(nowNs, link, Packed.ReadMap(frame));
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
            else if (link.Welcome == null) return;
            else if (type.Is("ready")) IsReady = true;
            else if (type.Is("stepped")) link.SteppedTick = message["tick"].Int;
            else if (type.Is("polled") && link.Sync != null) link.Sync.Answer = new Polled(message);
            else if (type.Is("refused")) Warn($"inputd refused {message["text"].Str}");
            else if (_reader.Read(message) is Line line) ReceiveLine(nowNs, line);
        }

        private void ReceiveWelcome(long nowNs, Link link, Welcome welcome)
        {
            GapReason reason =
                welcome.Epoch == _welcome?.Epoch ? GapReason.Reconnect : GapReason.Restart;
            if (_mailbox == null) _mailbox = new Mailbox(nowNs, welcome);
            else _mailbox.StartAgain(reason, welcome);
            _lasting.GiveAgain(link, _packer, hasRestarted: reason == GapReason.Restart);
            _reader.LearnNames(welcome.Table);
            _gameWelcome ??= welcome;
            _welcome = link.Welcome = welcome;
            link.SteppedTick = welcome.Tick;
            if (Identity.WantsSync && welcome.Offers("sync") && !welcome.IsStepped) link.Sync = new PollSync(welcome);
            FirstTable ??= welcome.Table;
            Player = welcome.Player;
        }

        private void ReceiveLine(long nowNs, in Line line)
        {
            _mailbox!.Put(nowNs, line);
            if (line.Body is BindingChange change) _lasting.NoteRebound(change);
            if (line.Body is TableChange reload) _lasting.ReloadTick = reload.Tick;
            if (line.Body is Goodbye) GiveUp(nowNs + Limits.SilenceNs);
        }

        private void Warn(string text)
        {
            if (Warnings.Count == MostWarnings) Warnings.Dequeue();
            Warnings.Enqueue(Wording.Printable(text));
        }
    }
}
