#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>
    /// The commands whose effect lasts, which a new connection must be given again. This follows
    /// "Lasting commands" in protocol/SPEC.md, rule for rule.
    /// </summary>
    internal sealed class LastingCommands
    {
        /// <summary>Later than any tick, and beyond any stream.</summary>
        public const long Unknown = long.MaxValue;

        private const int MaxKept = 1024;
        private const string Bindings = "bindings";

        // In the order in which they take effect.
        private readonly List<Kept> _kept = new(64);

        /// <summary>Of this connection's last table line.</summary>
        public long ReloadTick { get; set; }

        public static bool Lasts(in Request command) =>
            SubjectOf(command) != null && command.Type != "listen";

        /// <summary>The end is the length of the stream with the command in it, if it was sent.</summary>
        public void NoteCommand(in Request command, long end)
        {
            if (command.Labels?.Length > 1)
            {
                foreach ((string, string) label in command.Labels)
                {
                    NoteCommand(new Request(command.Type) { Labels = new[] { label } }, end);
                }
            }
            else if (SubjectOf(command) is { } subject)
            {
                _kept.Add(new Kept(subject, command, end, Unknown));
                DropReplacedBy(_kept.Count - 1);
                if (_kept.Count > MaxKept) DropSpare();
            }
        }

        /// <summary>The daemon had so much of the stream when this was the last tick that had run.</summary>
        public void NoteDown(long ack, long tick)
        {
            for (int at = 0; at < _kept.Count; at++)
            {
                Kept kept = _kept[at];
                if (kept.Tick != Unknown || kept.End > ack) continue;
                kept.Tick = Math.Min(Math.Max(kept.Command.AtTick ?? 0, tick + 1), Unknown - 1);
                int place = at;
                for (; place > 0 && _kept[place - 1].Tick > kept.Tick; place--) _kept[place] = _kept[place - 1];
                _kept[place] = kept;
            }
            for (int at = 0; at < _kept.Count; at++)
            {
                Kept kept = _kept[at];
                if (kept.Tick == Unknown || !(kept.Command.AtTick <= tick)) continue;
                kept.Command.AtTick = null;
                _kept[at] = kept;
                at = DropReplacedBy(at);
            }
        }

        /// <summary>Its text stands for those commands, whichever were refused and whatever was heard.</summary>
        public void NoteSettled(Settled settled)
        {
            _kept.RemoveAll(each => each.Subject.Kind == Bindings && each.End <= settled.Ack && each.SentTick <= settled.Tick);
            var load = new Request("load_bindings") { Text = settled.Text, Keeps = true };
            _kept.Insert(0, new Kept((Bindings, ""), load, end: 0, tick: -1));
        }

        /// <summary>In place of <see cref="NoteSettled"/>, for a daemon without the feature <c>game</c>.</summary>
        public void NoteRebound(BindingChange change)
        {
            (string, string) subject = (Bindings, change.Action);
            int last = _kept.FindLastIndex(each => each.Subject == subject && IsBefore(each, change));
            if (last < 0) return;
            for (int at = last; at >= 0; at--)
            {
                if (_kept[at].Subject == subject) _kept.RemoveAt(at);
            }
            var rebind = new Request("rebind") { Action = change.Action, Bind = change.Bind.ToArray() };
            _kept.Insert(0, new Kept(subject, rebind, end: 0, tick: -1));
        }

        /// <summary>The function queues a command, and gives its end.</summary>
        public void GiveAgain(bool hasRestarted, Func<Request, long> send)
        {
            ReloadTick = -1;
            _kept.RemoveAll(each => each.Command.Type == "listen");
            for (int at = 0; at < _kept.Count; at++)
            {
                Request command = _kept[at].Command;
                if (hasRestarted) command.AtTick = null;
                _kept[at] = new Kept(_kept[at].Subject, command, send(command), Unknown);
            }
        }

        /// <summary>What the command sets, if that lasts.</summary>
        private static (string, string)? SubjectOf(in Request command) => command switch
        {
            { Type: "flag", Name: string name } => (command.Type, name),
            { Type: "capture" or "context" or "time_scale" } => (command.Type, ""),
            { Type: "key_labels", Labels: { } labels } => (command.Type, labels[0].Key),
            { Type: "rebind" or "listen", Action: string action } => (Bindings, action),
            { Type: "tune" or "load_bindings" } => (Bindings, command.Axis ?? ""),
            _ => null,
        };

        /// <summary>Returns its new index. A rebind replaces none, since it may be refused.</summary>
        private int DropReplacedBy(int index)
        {
            Kept later = _kept[index];
            if (later.Subject.Kind == Bindings) return index;
            for (int at = index - 1; at >= 0; at--)
            {
                Kept earlier = _kept[at];
                if (earlier.Subject != later.Subject || earlier.Command.AtTick != later.Command.AtTick) continue;
                _kept.RemoveAt(at);
                index--;
            }
            return index;
        }

        private bool IsBefore(in Kept kept, BindingChange change)
        {
            if (kept.Command is { Type: "listen", AtTick: null }) return kept.Tick != Unknown;
            // A reload tells of the config's own bindings too, which must not pass for the game's.
            return kept.Tick < change.Tick && change.Tick != ReloadTick;
        }

        private void DropSpare()
        {
            Dictionary<(string, string), int> counts =
                _kept.GroupBy(each => each.Subject).ToDictionary(group => group.Key, group => group.Count());
            int spare = _kept.FindIndex(each => counts[each.Subject] > 1);
            if (spare >= 0) _kept.RemoveAt(spare);
        }

        // A struct, since a game may set a flag on every frame.
        private struct Kept
        {
            public (string Kind, string Name) Subject;
            public Request Command;
            public long End; // of its frame, in this connection's stream
            public long Tick; // the latest on which it can take effect, once it is acknowledged
            public long SentTick; // the at_tick that it went with

            public Kept((string, string) subject, in Request command, long end, long tick) =>
                (Subject, Command, End, Tick, SentTick) = (subject, command, end, tick, command.AtTick ?? 0);
        }
    }
}
