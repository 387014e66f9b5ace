#nullable enable
namespace Inputd
{
    /// <summary>Where an axis stands. Right and down are positive.</summary>
    public readonly struct AxisValue
    {
        internal AxisValue(double x, double y, int dimensions) =>
            (X, Y, Dimensions) = (x, y, dimensions);

        /// <summary>The value of a 1-D axis, or the first of a 2-D one.</summary>
        public double X { get; }

        /// <summary>0 for a 1-D axis.</summary>
        public double Y { get; }

        /// <summary>1 or 2.</summary>
        public int Dimensions { get; }

        /// <summary>Gives floats, as engines want: <c>var (x, y) = pad.Axis("move");</c></summary>
        public void Deconstruct(out float x, out float y) => (x, y) = ((float)X, (float)Y);
    }

    /// <summary>An axis has a new value. It is a struct, so that a stick makes no garbage.</summary>
    public struct AxisChange
    {
        public long Tick { get; internal set; }

        /// <summary>The tick's game time.</summary>
        public long TimeNs { get; internal set; }

        public int Player { get; internal set; }

        public string Axis { get; internal set; }

        public AxisValue Value { get; internal set; }

        /// <summary>The game time of the input behind the change.</summary>
        public long InputNs { get; internal set; }
    }

    /// <summary>A motion axis has moved. It is a struct, so that a mouse makes no garbage.</summary>
    public struct MotionChange
    {
        public long Tick { get; internal set; }

        /// <summary>The tick's game time.</summary>
        public long TimeNs { get; internal set; }

        public int Player { get; internal set; }

        public string Axis { get; internal set; }

        /// <summary>On this tick. Lines may be skipped, so aim by <see cref="InputdClient.Delta"/>.</summary>
        public AxisValue Delta { get; internal set; }

        /// <summary>Since it became a motion axis.</summary>
        public AxisValue Total { get; internal set; }

        /// <summary>The game time of the input behind the change.</summary>
        public long InputNs { get; internal set; }

        /// <summary>Whether it is of a snapshot.</summary>
        public bool IsSynthetic { get; internal set; }
    }

    /// <summary>How an axis responds, for one player.</summary>
    public readonly struct AxisTuning
    {
        internal AxisTuning(double scale, bool invertX, bool invertY, double deadzone) =>
            (Scale, InvertX, InvertY, Deadzone) = (scale, invertX, invertY, deadzone);

        public double Scale { get; }

        public bool InvertX { get; }

        public bool InvertY { get; }

        public double Deadzone { get; }
    }
}
