#nullable enable
namespace Inputd.Internal
{
    /// <summary>The sizes and timers of protocol/SPEC.md.</summary>
    internal static class Limits
    {
        public const int Players = 64;
        public const int DatagramBytes = 1200;
        public const int HelloBytes = 128;
        public const int CookieBytes = 64;
        public const int PieceBytes = 1024;
        public const int FrameBytes = ushort.MaxValue;
        public const int BacklogBytes = 1024 * 1024;
        public const int Items = 4096;
        public const int Nesting = 8;
        public const int TickHz = 1000;
        public const int Axes = 16;
        public const long SteppedSeconds = 100L * 365 * 24 * 3600;

        public const int MaxUnansweredPolls = 3;
        public const long MinPollGapNs = 2 * Times.MillisecondNs;
        public const long MaxPollWaitNs = 3_600_000; // 4 ms, less what the system takes to wake us
        public const long PollRestNs = Times.SecondNs;

        public const long FirstResendNs = 2 * Times.MillisecondNs;
        public const long MaxResendNs = 32 * Times.MillisecondNs;
        public const long HandshakeResendNs = 100 * Times.MillisecondNs;
        public const long SilenceNs = 500 * Times.MillisecondNs;
        public const long OldPressNs = Times.SecondNs;
        public const long TakeoverNs = 1500 * Times.MillisecondNs;
        public const long FrozenNs = 3 * Times.SecondNs;
        public const long ForgetNs = 5 * Times.SecondNs;
    }
}
