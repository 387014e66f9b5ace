#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Diagnostics;

    /// <summary>Conversions that do not overflow in 100 years of game time.</summary>
    internal static class Times
    {
        public const long MillisecondNs = 1_000_000;
        public const long SecondNs = 1_000_000_000;

        /// <summary>The monotonic clock.</summary>
        public static long NowNs() => TickTimeNs(Stopwatch.GetTimestamp(), Stopwatch.Frequency);

        public static long TickTimeNs(long tick, long tickHz) =>
            tick / tickHz * SecondNs + tick % tickHz * SecondNs / tickHz;

        public static long LastTickDue(long timeNs, long tickHz) =>
            timeNs / SecondNs * tickHz + ((timeNs % SecondNs + 1) * tickHz - 1) / SecondNs;
    }

    /// <summary>An estimate of the daemon's game time.</summary>
    internal sealed class DaemonClock
    {
        private bool _isRunning;
        private long _timeNs;

        public long RoundTripNs { get; private set; }

        /// <summary>When the newest down came.</summary>
        public long ReadNs { get; private set; }

        public void Receive(long nowNs, in Down down) =>
            (ReadNs, _timeNs, _isRunning, RoundTripNs) =
                (nowNs, down.TimeNs, down.IsRunning, down.RoundTripNs);

        /// <summary>The game time whose lines would be arriving now.</summary>
        public long ArrivedNs(long nowNs) =>
            _timeNs + (_isRunning ? Math.Min(nowNs - ReadNs, Limits.SilenceNs) : 0);

        /// <summary>The game time at the daemon now.</summary>
        public long GameNs(long nowNs) => ArrivedNs(nowNs) + (_isRunning ? RoundTripNs / 2 : 0);
    }
}
