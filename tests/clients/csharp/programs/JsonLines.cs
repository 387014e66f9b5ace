#nullable enable
namespace Inputd.Tests
{
    using System;

    /// <summary>A client's events as `inputd watch --json` prints them.</summary>
    internal static class JsonLines
    {
        public static void Follow(InputdClient pad, Action<Json> print)
        {
            pad.EdgeArrived += edge => print(Of(edge));
            pad.AxisChanged += axis => print(new Json
            {
                { "tick", axis.Tick }, { "time_ns", axis.TimeNs }, { "player", axis.Player },
                { "axis", axis.Axis }, { "value", axis.Value }, { "input_ns", axis.InputNs },
            });
            pad.PadChanged += change => print(new Json
            {
                Start(change), { "event", change.IsPlugged ? "plug" : "unplug" }, { "name", change.Name },
            });
            pad.PauseChanged += pause =>
                print(new Json { Start(pause), { "event", "paused" }, { "ticks", pause.Ticks } });
            pad.BindingChanged += change => print(new Json
            {
                Start(change), { "event", "rebound" }, { "action", change.Action }, { "bind", change.Bind },
                { "conflicts", change.Conflicts.Count > 0 ? change.Conflicts : null },
                { "of_axis", IfTrue(change.IsAxis) }, { "heard", IfTrue(change.IsHeard) },
            });
            pad.Moved += motion => print(new Json
            {
                { "tick", motion.Tick }, { "time_ns", motion.TimeNs }, { "player", motion.Player },
                { "event", "motion" }, { "name", motion.Axis }, { "delta", motion.Delta }, { "total", motion.Total },
                { "input_ns", motion.InputNs }, { "synthetic", IfTrue(motion.IsSynthetic) },
            });
            pad.ListenCancelled += listen => print(new Json
            {
                Start(listen), { "event", "listen_cancelled" }, { "action", listen.Action }, { "of_axis", IfTrue(listen.IsAxis) },
            });
            pad.RumbleChanged += rumble => print(new Json
            {
                Start(rumble), { "event", "rumble" }, { "low", rumble.Low }, { "high", rumble.High },
                { "duration_ms", rumble.DurationMs },
            });
            pad.DeviceChanged += device => print(new Json { Start(device), { "event", "device" }, { "family", device.Family } });
            pad.TimeScaleChanged += time => print(new Json { Start(time), { "event", "time_scale" }, { "scale", time.Scale } });
            pad.WarningArrived += warning => print(new Json { Start(warning), { "event", "warning" }, { "text", warning.Text } });
            pad.TableChanged += _ => print(new Json { { "event", "table" } });
            pad.GapOccurred += reason => print(new Json { { "event", "gap" }, { "reason", reason } });
            pad.DaemonStopped += () => print(new Json { { "event", "goodbye" } });
        }

        private static bool? IfTrue(bool flag) => flag ? true : null;

        private static Json Start(PlayerLine line) =>
            new() { { "tick", line.Tick }, { "time_ns", line.TimeNs }, { "player", line.Player } };

        private static Json Of(Edge edge) => new()
        {
            Start(edge), { "action", edge.Action }, { "edge", edge.Kind }, { "id", edge.Id },
            { "input_ns", edge.InputNs }, { "charge", edge.Charge }, { "strength", edge.Strength },
            { "axes", edge.Axes }, { "reason", edge.Reason }, { "by", edge.By },
            { "synthetic", IfTrue(edge.IsSynthetic) }, { "control", edge.Control }, { "fraction", edge.Fraction },
        };
    }
}
