#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>Of an action, an axis or a side.</summary>
    internal sealed class Caption
    {
        public static readonly Caption Empty = new("", Array.Empty<string>());

        public Caption(string prompt, string[] bindings) => (Prompt, Bindings) = (prompt, bindings);

        public string Prompt { get; }

        public IReadOnlyList<string> Bindings { get; }
    }

    /// <summary>The message <c>legend</c>. A field that is null stays as it was.</summary>
    internal sealed class LegendChange
    {
        public LegendChange(Packed message)
        {
            Players = message["players"].ToArray(item => item.IntWithin(long.MinValue, long.MaxValue));
            Family = message["family"].OptionalStr;
            Actions = message["actions"].ToOptionalMap(ReadCaption);
            Axes = message["axes"].ToOptionalMap(ReadCaption);
            Tunings = message["tunings"].ToOptionalMap(ReadTuning);
            Passed = message["passed"].IsAbsent ? null : new HashSet<string>(message["passed"].OptionalStrs);
            Saved = message["saved"].OptionalStr;
        }

        public long[] Players { get; }

        public string? Family { get; }

        public Dictionary<string, Caption>? Actions { get; }

        public Dictionary<string, Caption>? Axes { get; }

        public Dictionary<string, AxisTuning>? Tunings { get; }

        public HashSet<string>? Passed { get; }

        public string? Saved { get; }

        private static Caption ReadCaption(Packed caption) =>
            new(caption["prompt"].OptionalStr ?? "", caption["bindings"].OptionalStrs);

        private static AxisTuning ReadTuning(Packed tuning) => new(
            tuning["scale"].OptionalFloat ?? 1,
            tuning["invert_x"].IsTrue,
            tuning["invert_y"].IsTrue,
            tuning["deadzone"].OptionalFloat ?? 0);
    }

    /// <summary>What a game shows of one player's controls. The daemon works it out. It never changes.</summary>
    internal sealed class Legend
    {
        private Dictionary<string, Caption> _actions = new();
        private Dictionary<string, Caption> _axes = new();
        private Dictionary<string, AxisTuning> _tunings = new();

        public string Family { get; private set; } = "generic";

        /// <summary>The keys, mouse buttons and motions that are bound.</summary>
        public HashSet<string> Passed { get; private set; } = new();

        public string Saved { get; private set; } = "";

        public Caption CaptionOf(string name, bool isAxis) =>
            (isAxis ? _axes : _actions).GetValueOrDefault(name) ?? Caption.Empty;

        public AxisTuning TuningOf(string axis) => _tunings.GetValueOrDefault(axis, new AxisTuning(1, false, false, 0));

        public Legend With(LegendChange change) => new()
        {
            _actions = change.Actions ?? _actions,
            _axes = change.Axes ?? _axes,
            _tunings = change.Tunings ?? _tunings,
            Family = change.Family ?? Family,
            Passed = change.Passed ?? Passed,
            Saved = change.Saved ?? Saved,
        };
    }

    /// <summary>Those of all players. They never change, so a poll takes them without a copy.</summary>
    internal sealed class Legends
    {
        public static readonly Legends Empty = new(Enumerable.Repeat(new Legend(), 1 + Limits.Players));

        private readonly Legend[] _byPlayer;

        private Legends(IEnumerable<Legend> byPlayer) => _byPlayer = byPlayer.ToArray();

        public Legend this[int player] => _byPlayer[player];

        public Legends With(LegendChange change) =>
            new(_byPlayer.Select((legend, player) => change.Players.Contains(player) ? legend.With(change) : legend));
    }
}
