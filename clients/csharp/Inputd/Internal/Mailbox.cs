#nullable enable
namespace Inputd.Internal
{
    using System.Collections.Generic;

    /// <summary>Lines on their way to the game, which may be slow to fetch them.</summary>
    internal sealed class Mailbox
    {
        public const int UsualLines = 512;
        private const int MostLines = 50_000;

        private List<Line> _lines = new(UsualLines);
        private View _mirror; // the state at the end of the stream so far
        private bool _linesAge;
        private bool _isNeutral;
        private bool _hasOverflowed;
        private bool _holdsNewStream;
        private long _poppedNs;
        private long? _firstEdgeNs;

        public Mailbox(long nowNs, Welcome welcome) =>
            (_poppedNs, _mirror, _linesAge) = (nowNs, MirrorFor(welcome), !welcome.IsStepped);

        public Table Table => _mirror.Table;

        /// <summary>The last motion of each axis, in the stream so far.</summary>
        public IEnumerable<MotionChange> Totals => _mirror.Totals;

        /// <summary>The body of the line from which a game is in the last stream.</summary>
        public object? NewStreamGap { get; private set; }

        private object? LastBody => _lines.Count == 0 ? null : _lines[^1].Body;

        public void Put(long nowNs, in Line line)
        {
            while (_mirror.ClosingEdgeFor(line) is Edge closing) _mirror.Apply(new Line(closing));
            _mirror.Apply(line);
            Add(line);
            if (line.Body is Goodbye) _isNeutral = true;
            if (line.Body is Edge) _firstEdgeNs ??= nowNs;
        }

        /// <summary>The game reads neutral. The mirror stays, since the stream may go on.</summary>
        public void FallSilent()
        {
            if (!_isNeutral) Add(new Line(GapReason.Silence));
            _isNeutral = true;
        }

        /// <summary>The same stream goes on, so what a silence closed is opened again.</summary>
        public void Resume()
        {
            if (!_isNeutral) return;
            _isNeutral = false;
            if (LastBody is GapReason.Silence) _lines.RemoveAt(_lines.Count - 1); // never seen
            else _lines.AddRange(_mirror.Snapshot());
        }

        /// <summary>A new stream starts, and its snapshot follows.</summary>
        public void StartAgain(GapReason reason, Welcome welcome)
        {
            bool isSameTable = welcome.Table.IsSameAs(Table);
            (_mirror, _linesAge, _isNeutral) = (MirrorFor(welcome), !welcome.IsStepped, false);
            (NewStreamGap, _holdsNewStream) = (reason, true);
            Add(new Line(NewStreamGap));
            if (!isSameTable) Add(TableLine());
        }

        /// <summary>Adds what waits to the lines; as a rule by trading lists, for no garbage.</summary>
        public void PopAll(long nowNs, ref List<Line> lines)
        {
            if (_hasOverflowed || HoldsOldPresses(nowNs)) ReplaceWithSnapshot();
            if (lines.Count == 0) (lines, _lines) = (_lines, lines);
            else lines.AddRange(_lines);
            _lines.Clear();
            (_hasOverflowed, _holdsNewStream, _poppedNs, _firstEdgeNs) = (false, false, nowNs, null);
        }

        private static View MirrorFor(Welcome welcome)
        {
            var mirror = new View(welcome.Table, welcome.Player ?? 1);
            mirror.Advance(welcome.Tick);
            return mirror;
        }

        private void Add(in Line line)
        {
            if (_lines.Count >= MostLines)
            {
                _lines.Clear();
                _hasOverflowed = true;
            }
            _lines.Add(line);
        }

        private bool HoldsOldPresses(long nowNs) =>
            _linesAge
            && LastBody is not Goodbye
            && nowNs - _poppedNs > Limits.FrozenNs
            && nowNs - _firstEdgeNs > Limits.OldPressNs;

        private void ReplaceWithSnapshot()
        {
            bool hasGoodbye = _lines.Exists(line => line.Body is Goodbye);
            _lines.Clear();
            _lines.Add(new Line(GapReason.Unpolled));
            if (_holdsNewStream) NewStreamGap = _lines[0].Body;
            _lines.Add(TableLine());
            if (hasGoodbye) _lines.Add(new Line(new Goodbye()));
            if (!_isNeutral) _lines.AddRange(_mirror.Snapshot());
        }

        private Line TableLine() => new(new TableChange(_mirror.Tick, Table));
    }
}
