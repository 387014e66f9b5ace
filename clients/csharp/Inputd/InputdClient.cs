#nullable enable
namespace Inputd
{
    using System;
    using System.Net.Sockets;
    using System.Threading;
    using Inputd.Internal;

    /// <summary>
    /// A game's connection to inputd. A background thread keeps it; state changes, and events
    /// are raised, only inside <see cref="Poll"/>. Use a client from one thread at a time.
    /// </summary>
    public sealed partial class InputdClient : IDisposable
    {
        private const int LookUpAgainMs = 250;

        // Shared with the background thread, and its own lock.
        private readonly Session _session;
        private readonly Func<long> _nowNs;
        private readonly ITransport _transport;
        private readonly View _view;
        private readonly int? _followed;
        private bool _isDisposed;

        internal InputdClient(Session session, Func<long> nowNs, ITransport transport)
        {
            (_session, _nowNs, _transport) = (session, nowNs, transport);
            lock (_session)
            {
                _followed = session.Player;
                _view = new View(session.FirstTable!, Player);
                _legends = session.FirstLegends;
                // What moved before the game came counts for no delta, even if a gap hides its lines.
                foreach (MotionChange total in session.FirstTotals) _view.Player(total.Player).Totals[total.Axis] = total;
            }
        }

        /// <summary>The player that is owned or watched; 1 when watching all.</summary>
        public int Player => _followed ?? 1;

        /// <summary>False while the daemon is silent or gone. The client keeps trying.</summary>
        public bool IsConnected
        {
            get
            {
                lock (_session) return _session.IsConnected && _session.Link!.Welcome != null && !_isDisposed;
            }
        }

        /// <summary>Whether this client's frames lead the ticks.</summary>
        public bool IsSynced
        {
            get
            {
                lock (_session) return _session.Sync?.Leads == true && !_isDisposed;
            }
        }

        /// <summary>The round trip, as the daemon measures it.</summary>
        public long RoundTripNs
        {
            get
            {
                lock (_session) return _session.Clock.RoundTripNs;
            }
        }

        /// <summary>An estimate of the daemon's game time now.</summary>
        public long TimeNs
        {
            get
            {
                lock (_session) return _session.Clock.GameNs(_nowNs());
            }
        }

        /// <summary>Connects and owns a player. It blocks until the first snapshot is in.</summary>
        /// <param name="address"><c>HOST:PORT</c>, <c>[IPV6]:PORT</c> or a bare host. By
        /// default the variable INPUTD_ADDRESS, or else 127.0.0.1:7477.</param>
        /// <param name="player">From 1 to 64. Null takes the lowest that nobody owns.</param>
        /// <param name="key">64 hexadecimal digits; by default the variable INPUTD_KEY, or else
        /// the file that INPUTD_KEY_FILE names.</param>
        /// <param name="timeout">5 s unless given, or 30 s with <paramref name="daemon"/>.</param>
        /// <param name="sync">The game's frame is the tick: <see cref="Poll"/> has the input up to
        /// that moment.</param>
        /// <param name="config">The path of the game's own config, whose actions the daemon then
        /// goes by.</param>
        /// <param name="configText">That config's text, where it is no file. Then
        /// <paramref name="config"/> is only what errors call it.</param>
        /// <param name="daemon">The path of the inputd program that ships with the game. It is started
        /// whenever nothing answers at a loopback address, and ends with this process.</param>
        /// <param name="daemonConfig">The path of the config for that daemon.</param>
        /// <exception cref="ConnectException">The daemon refused, did not answer, or could not be started.</exception>
        public static InputdClient Connect(
            string? address = null,
            int? player = 1,
            string? key = null,
            TimeSpan? timeout = null,
            bool sync = false,
            string? config = null,
            string? configText = null,
            string? daemon = null,
            string? daemonConfig = null)
        {
            if (daemon == null && daemonConfig != null)
            {
                throw new ArgumentException("it is for a daemon that the game starts. Give `daemon` too", nameof(daemonConfig));
            }
            var identity = new Identity(
                DaemonAddress.Find(address), Role.Own, Keys.Find(key), sync, GameConfig.ToFrames(config, configText));
            return Join(identity, player, timeout, daemon == null ? null : new Launcher(daemon, daemonConfig));
        }

        /// <summary>
        /// As <see cref="Connect"/>, but owns nobody and gives no commands. It follows one
        /// player, or else all.
        /// </summary>
        public static InputdClient Watch(
            string? address = null,
            int? player = null,
            string? key = null,
            TimeSpan? timeout = null,
            bool sync = false) =>
            Join(new Identity(DaemonAddress.Find(address), Role.Watch, Keys.Find(key), sync), player, timeout, launcher: null);

        /// <summary>An estimate of how long ago the edge's tick was due.</summary>
        public long AgeNs(Edge edge) => Math.Max(0, TimeNs - edge.TimeNs);

        /// <summary>Lets a stepped clock run so many more ticks, waits for them, and polls.</summary>
        /// <param name="ticks">How many.</param>
        /// <param name="wait">If false, it only allows the ticks, and does not poll.</param>
        /// <param name="timeout">None unless given.</param>
        /// <exception cref="ConnectException">The connection was lost.</exception>
        /// <exception cref="TimeoutException">Another owner has not allowed the ticks.</exception>
        public void Step(long ticks = 1, bool wait = true, TimeSpan? timeout = null)
        {
            CheckThatItMayPoll();
            CheckTicks(ticks, nameof(ticks));
            lock (_session)
            {
                if (_session.Link is not { Welcome: not null } link) throw Lost();
                long tick = _session.AllowTicks(_nowNs(), ticks);
                if (!wait) return;
                if (!WaitFor(_session, () => HasStepped(link, tick), timeout))
                {
                    throw new TimeoutException(
                        $"tick {tick} has not run. It waits for every game that owns a player");
                }
            }
            Poll();
        }

        /// <summary>Sees the last commands through, for up to 1 s, and frees the player.</summary>
        public void Dispose()
        {
            if (_isDisposed) return;
            ReleaseMotion();
            _isDisposed = true;
            WaitFor(_session, () => !_session.AwaitsAck, TimeSpan.FromSeconds(1));
            _transport.Dispose();
        }

        private static InputdClient Join(Identity identity, int? player, TimeSpan? timeout, Launcher? launcher)
        {
            if (player < 1 || player > Limits.Players) throw identity.Refused("player", player);
            TimeSpan patience = timeout ?? TimeSpan.FromSeconds(launcher == null ? 5 : 30);
            long startNs = Times.NowNs();
            Transport transport = Open(identity, player, launcher, patience, startNs);
            try
            {
                WaitForSnapshot(transport.Session, launcher, patience, startNs);
                return new InputdClient(transport.Session, Times.NowNs, transport);
            }
            catch
            {
                transport.Dispose();
                throw;
            }
        }

        // A name or a route may come later, as when containers start together.
        private static Transport Open(Identity identity, int? player, Launcher? launcher, TimeSpan timeout, long startNs)
        {
            while (true)
            {
                try
                {
                    return new Transport(identity, player, launcher);
                }
                catch (SocketException error)
                {
                    double leftMs = Left(timeout, startNs)?.TotalMilliseconds ?? LookUpAgainMs;
                    if (leftMs <= 0)
                    {
                        throw identity.Unreachable(
                            $"cannot be reached in {timeout.TotalSeconds:g3} s: {error.Message}");
                    }
                    Thread.Sleep((int)Math.Ceiling(Math.Min(leftMs, LookUpAgainMs)));
                }
            }
        }

        /// <summary>Null if there is no end.</summary>
        private static TimeSpan? Left(TimeSpan? timeout, long startNs)
        {
            if (timeout == null || timeout == Timeout.InfiniteTimeSpan) return null;
            var waited = TimeSpan.FromTicks((Times.NowNs() - startNs) / 100);
            return waited < timeout ? timeout - waited : TimeSpan.Zero;
        }

        private static void WaitForSnapshot(Session session, Launcher? launcher, TimeSpan timeout, long startNs)
        {
            lock (session)
            {
                WaitFor(session, () => session.IsReady || session.IsRefused(Times.NowNs()), Left(timeout, startNs));
                if (session.IsReady) return;
                string time = $"{timeout.TotalSeconds:g3} s";
                throw session.Refusal ?? session.Identity.Unreachable(session.IsConnected
                    ? $"the daemon answers, but did not let the game in within {time}. Give a longer timeout"
                    : $"nobody is listening, or no answer came in {time}. {launcher?.Outcome ?? "Is `inputd serve` running?"}");
            }
        }

        private static bool WaitFor(Session session, Func<bool> condition, TimeSpan? timeout)
        {
            long startNs = Times.NowNs();
            lock (session)
            {
                while (!condition())
                {
                    if (Left(timeout, startNs) == TimeSpan.Zero) return false;
                    Monitor.Wait(session, millisecondsTimeout: 10);
                }
                return true;
            }
        }

        private bool HasStepped(Link link, long tick)
        {
            // A long step may bring more lines than the mailbox holds. A silence is left there, to
            // be taken back, so that a slow machine gets the same edges as a fast one.
            if (_session.IsConnected) _session.PopLines(_nowNs(), ref _lines);
            if (link.SteppedTick >= tick) return true;
            return _session.Link == link ? false : throw Lost();
        }

        private ConnectException Lost() =>
            _session.Identity.Unreachable("the connection to the daemon was lost");

        private void CheckThatItIsOpen()
        {
            if (_isDisposed) throw new ObjectDisposedException(nameof(InputdClient));
        }

        private void CheckThatItHasGame(string call)
        {
            if (!_session.HasGame) throw new NotSupportedException($"{_session.Identity.Address}: {call} {Wording.TooOld}");
        }

        private static void CheckTicks(long? ticks, string parameter)
        {
            if (ticks < 0) throw new ArgumentOutOfRangeException(parameter, "ticks count from 0");
        }
    }
}
