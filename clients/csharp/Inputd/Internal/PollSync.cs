#nullable enable
namespace Inputd.Internal
{
    /// <summary>A client's part in frame sync, on one connection: "Frames" in SPEC.md.</summary>
    internal sealed class PollSync
    {
        private long _number; // of the latest request
        private long _nextAskNs = long.MinValue;
        private int _unanswered; // polls in a row

        public PollSync(Welcome welcome) => Answer = Polled.Initial(welcome);

        /// <summary>The latest.</summary>
        public Polled Answer { get; set; }

        /// <summary>Whether the latest poll should wait for its tick.</summary>
        public bool IsAwaited => Answer.InStep && Answer.Number < _number;

        /// <summary>That of the latest poll, unless the client must go by the clock.</summary>
        public long? Tick => Answer.InStep && !Rests ? Answer.Tick : null;

        public bool Leads => Answer.Leads && Tick != null;

        // Waiting has done no good of late, as with a daemon that hangs.
        private bool Rests => _unanswered >= Limits.MaxUnansweredPolls;

        /// <summary>The request of a poll that begins now, if it is a new frame's.</summary>
        public Request? RequestAt(long nowNs) =>
            nowNs < _nextAskNs ? null : new Request("poll") { Number = _number + 1, ClockNs = nowNs };

        public void NoteAsked(long nowNs)
        {
            if (Rests) _unanswered = 0;
            _number++;
            _nextAskNs = nowNs + Limits.MinPollGapNs;
        }

        /// <summary>The poll that began then has waited as long as it may.</summary>
        public void NoteWaited(long beganNs)
        {
            _unanswered = IsAwaited ? _unanswered + 1 : 0;
            if (Rests) _nextAskNs = beganNs + Limits.PollRestNs;
        }
    }
}
