#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;

    /// <summary>What a client knows of the daemon's config.</summary>
    public sealed class Table
    {
        private readonly byte[] _packed;

        internal Table(byte[] packed) => _packed = packed;

        public int TickHz { get; internal set; }

        public IReadOnlyList<ActionInfo> Actions { get; internal set; } = Array.Empty<ActionInfo>();

        public IReadOnlyList<AxisInfo> Axes { get; internal set; } = Array.Empty<AxisInfo>();

        public IReadOnlyList<string> Flags { get; internal set; } = Array.Empty<string>();

        public IReadOnlyList<string> Contexts { get; internal set; } = Array.Empty<string>();

        internal bool IsSameAs(Table other) => _packed.AsSpan().SequenceEqual(other._packed);
    }

    /// <summary>An action of the config.</summary>
    public sealed class ActionInfo
    {
        internal ActionInfo(string name) => Name = name;

        public string Name { get; }

        public long CooldownTicks { get; internal set; }

        /// <summary>Its <c>hold</c> or <c>min_charge</c>, whichever its trigger asks for.</summary>
        public long ReadyChargeTicks { get; internal set; }

        /// <summary>Null if there is no limit.</summary>
        public long? MaxChargeTicks { get; internal set; }

        /// <summary>Null if it shares its cooldown with no other.</summary>
        public string? CooldownGroup { get; internal set; }

        /// <summary>Whether the time scale leaves it alone.</summary>
        public bool IsUnscaled { get; internal set; }
    }

    /// <summary>An axis of the config.</summary>
    public sealed class AxisInfo
    {
        internal AxisInfo(string name, int dimensions) => (Name, Dimensions) = (name, dimensions);

        public string Name { get; }

        /// <summary>1 or 2.</summary>
        public int Dimensions { get; }

        /// <summary>Whether it is read with <see cref="InputdClient.Delta"/>.</summary>
        public bool IsMotion { get; internal set; }
    }
}
