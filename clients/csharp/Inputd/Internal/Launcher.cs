#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Net;

    /// <summary>
    /// Starts the daemon that ships with a game whenever nothing is at a loopback address. The port
    /// settles a race between games: the daemon that loses it ends, and its game finds the other.
    /// So an end is a failure only if the address is still vacant afterwards.
    /// </summary>
    internal sealed class Launcher
    {
        // The first may lose the port to a daemon that is just stopping.
        private const int TriesBeforeFailure = 2;
        private const long MaxRestNs = 30 * Times.SecondNs;

        // For another game's daemon, which has the port but does not answer yet.
        private const long RivalsStartNs = 3 * Times.SecondNs;

        private readonly string _program;
        private readonly string? _config;
        private DaemonProcess? _process;
        private bool _wasAnswered; // since the last start
        private int _tries; // since the last answer
        private int _bounces; // of datagrams that found the port closed, since the quiet began
        private long _quietSinceNs = Times.NowNs();
        private long _restNs = Times.SecondNs;
        private long _restUntilNs;
        private string? _untoldFailure;

        public Launcher(string program, string? config) => (_program, _config) = (program, config);

        /// <summary>How the last start went, for a connect that has run out of time. Null if there was none.</summary>
        public string? Outcome { get; private set; }

        public void NoteAnswer(long nowNs) =>
            (_quietSinceNs, _bounces, _tries, _wasAnswered, _restNs, _restUntilNs, _untoldFailure, Outcome) =
                (nowNs, 0, 0, true, Times.SecondNs, 0, null, null);

        public void NoteBounce() => _bounces++;

        /// <summary>For as long as there is no connection. Gives the cause when the daemon cannot be started.</summary>
        public string? Tend(long nowNs, IPEndPoint address, byte[]? key)
        {
            if (_process?.HasEnded == true)
            {
                if (!_wasAnswered) NoteFailedTry(nowNs, $"{_program} {_process.Outcome}");
                _process.Dispose();
                _process = null;
            }
            if (_process != null || !IPAddress.IsLoopback(address.Address) || !IsVacant(nowNs)) return null;
            string? failure = _untoldFailure;
            _untoldFailure = null;
            if (failure == null && nowNs >= _restUntilNs) Start(nowNs, address, key);
            return failure;
        }

        // A firewall may hide the bounces. After a try, the first may be from before it ended.
        private bool IsVacant(long nowNs) => _tries == 0
            ? _bounces > 0 || nowNs - _quietSinceNs > Limits.SilenceNs
            : _bounces > 1 || nowNs - _quietSinceNs > RivalsStartNs;

        private void Start(long nowNs, IPEndPoint address, byte[]? key)
        {
            _wasAnswered = false;
            try
            {
                _process = new DaemonProcess(_program, _config, address, key);
                Outcome ??= $"{_program} was started, but has not answered";
            }
            catch (SystemException error) // each runtime has its own, and some can start no process at all
            {
                NoteFailedTry(nowNs, $"{_program} cannot be started: {error.Message}");
            }
        }

        private void NoteFailedTry(long nowNs, string cause)
        {
            (Outcome, _quietSinceNs, _bounces) = (cause, nowNs, 0);
            if (++_tries < TriesBeforeFailure) return;
            (_untoldFailure, _restUntilNs, _restNs) = (cause, nowNs + _restNs, Math.Min(2 * _restNs, MaxRestNs));
        }
    }
}
