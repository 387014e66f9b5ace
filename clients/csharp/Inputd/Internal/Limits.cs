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
        public const int PartBytes = 8 * 1024;
        public const int JoinedBytes = 1024 * 1024;
        public const int WindowBytes = 32 * 1024;
        public const int BacklogBytes = 1024 * 1024;
        public const int Items = 4096;
        public const int Nesting = 8;
        public const int TickHz = 1000;
        public const int Axes = 16;
        public const long SteppedSeconds = 100L * 365 * 24 * 3600;

        public const int TickParts = 256; // scaled time is counted in these
        public const int TimeScale = 4;
        public const int Motion = 1_000_000;
        public const int AxisScale = 1000;
        public const double Deadzone = 0.9;
        public const int RumbleSeconds = 30;
        public const int CancelControls = 16;
        public const int LabelBytes = 24;
        public const int KeysInACommand = 24;
        public const int SavedBytes = 256 * 1024;
        public const long MinMoveGapNs = 4 * Times.MillisecondNs;

        public const int MaxUnansweredPolls = 3;
        public const long MinPollGapNs = 2 * Times.MillisecondNs;
        public const long MaxPollWaitNs = 3_600_000; // 4 ms, less what the system takes to wake us
        public const long PollRestNs = Times.SecondNs;

        public const long FirstResendNs = 2 * Times.MillisecondNs;
        public const long MaxResendNs = 32 * Times.MillisecondNs;
        public const long HandshakeResendNs = 100 * Times.MillisecondNs;
        public const long SilenceNs = 500 * Times.MillisecondNs;
        public const long RejectedRestNs = Times.SecondNs;
        public const long OldPressNs = Times.SecondNs;
        public const long TakeoverNs = 1500 * Times.MillisecondNs;
        public const long FrozenNs = 3 * Times.SecondNs;
        public const long ForgetNs = 5 * Times.SecondNs;
    }
}
