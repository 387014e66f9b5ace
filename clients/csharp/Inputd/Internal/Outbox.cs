#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>
    /// A game's requests on their way into the stream: each goes now, is summed, or is kept. The link
    /// that a method takes is null until there is one with a welcome.
    /// </summary>
    internal sealed class Outbox
    {
        private readonly Packer _packer = new();
        private readonly List<Request> _moves = new(WindowControls.Motions.Length); // a sum for each control
        private long _moveNs = long.MinValue;

        public LastingCommands Lasting { get; } = new();

        /// <summary>When summed motion goes, if nothing sends it sooner. A link that is stuck is spared.</summary>
        public long MotionDueNs(Link? link) =>
            _moves.Count == 0 || link?.BacklogBytes >= Limits.WindowBytes ? long.MaxValue : _moveNs;

        /// <summary>Queues all that lasts. Returns the types of command that this daemon is too old for.</summary>
        public ISet<string> Open(Link link, bool hasRestarted)
        {
            var leftOut = new SortedSet<string>(StringComparer.Ordinal);
            _moves.Clear();
            Lasting.GiveAgain(hasRestarted, command =>
            {
                if (Suits(link, command)) return link.Queue(command.ToFrames(_packer));
                leftOut.Add(command.Type);
                return LastingCommands.Unknown;
            });
            return leftOut;
        }

        /// <summary>
        /// Returns false if it was dropped. A game that is behind still goes by the ids and ticks of
        /// an earlier connection.
        /// </summary>
        public bool Command(Link? link, in Request command, bool isBehind)
        {
            ReleaseMotion(link);
            ReadOnlySpan<byte> frames = command.ToFrames(_packer);
            bool lasts = LastingCommands.Lasts(command);
            bool mayGo = lasts || !isBehind || command.Type is "input" or "focus_lost";
            if (link == null || !mayGo || !Suits(link, command))
            {
                if (lasts) Lasting.NoteCommand(command, LastingCommands.Unknown);
                return lasts;
            }
            long end = QueueOrThrow(link, frames);
            if (lasts || !link.Welcome!.HasGame) Lasting.NoteCommand(command, end);
            return true;
        }

        /// <summary>Returns whether the link had room for it.</summary>
        public bool TryPoll(Link link, in Request poll)
        {
            ReleaseMotion(link);
            return TryQueue(link, poll);
        }

        public void Move(Link? link, string control, double dx, double dy)
        {
            if (link?.Welcome!.HasGame != true) return;
            int at = 0;
            while (at < _moves.Count && _moves[at].Control != control) at++;
            var move = new Request("move") { Control = control, Dx = dx, Dy = dy };
            if (at == _moves.Count)
            {
                _moves.Add(move);
                return;
            }
            Request sum = _moves[at];
            (double x, double y) = (sum.Dx!.Value + dx, sum.Dy!.Value + dy);
            if (Math.Max(Math.Abs(x), Math.Abs(y)) > Limits.Motion) QueueOrThrow(link, sum.ToFrames(_packer));
            else (move.Dx, move.Dy) = (x, y);
            _moves[at] = move;
        }

        public void ReleaseMotion(Link? link)
        {
            while (_moves.Count > 0 && (link == null || TryQueue(link, _moves[0]))) _moves.RemoveAt(0);
        }

        public void ReleaseDueMotion(long nowNs, Link? link)
        {
            if (nowNs < MotionDueNs(link)) return;
            _moveNs = nowNs + Limits.MinMoveGapNs;
            ReleaseMotion(link);
        }

        private static bool Suits(Link link, in Request command) => link.Welcome!.HasGame || !command.NeedsGame;

        private static long QueueOrThrow(Link link, ReadOnlySpan<byte> frames) =>
            link.HasRoomFor(frames)
                ? link.Queue(frames)
                : throw new InvalidOperationException("commands come faster than the daemon takes them");

        private bool TryQueue(Link link, in Request request)
        {
            ReadOnlySpan<byte> frames = request.ToFrames(_packer);
            bool hasRoom = link.HasRoomFor(frames);
            if (hasRoom) link.Queue(frames);
            return hasRoom;
        }
    }
}
