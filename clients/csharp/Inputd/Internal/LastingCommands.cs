#nullable enable
namespace Inputd.Internal
{
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>The commands whose effect lasts, which a new connection must be given again.</summary>
    internal sealed class LastingCommands
    {
        private readonly Dictionary<string, Request> _flags = new();
        private readonly Dictionary<string, Request> _modes = new(); // capture and context, by type
        private readonly Dictionary<string, Request> _unconfirmed = new(); // rebinds, by action

        // What the daemon confirmed for the actions that the game rebound. It is the only word of
        // what a listen heard, and it stands if a later rebind was refused.
        private readonly Dictionary<string, string[]?> _bound = new();

        public IEnumerable<Request> All => _bound
            .Where(pair => pair.Value != null)
            .Select(pair => new Request("rebind") { Action = pair.Key, Bind = pair.Value })
            .Concat(_unconfirmed.Values)
            .Concat(_flags.Values)
            .Concat(_modes.Values);

        public void Note(Request command)
        {
            command.AtTick = null;
            switch (command)
            {
                case { Type: "flag", Name: string name }:
                    _flags[name] = command;
                    break;
                case { Type: "capture" or "context" }:
                    _modes[command.Type] = command;
                    break;
                case { Type: "rebind", Action: string action, Bind: null }:
                    _unconfirmed.Remove(action);
                    _bound.Remove(action);
                    break;
                case { Type: "rebind", Action: string action }:
                    _unconfirmed[action] = command;
                    _bound.TryAdd(action, null);
                    break;
                case { Type: "listen", Action: string action }:
                    _bound.TryAdd(action, null);
                    break;
            }
        }

        public void Note(BindingChange change)
        {
            if (!_bound.ContainsKey(change.Action)) return;
            _bound[change.Action] = change.Bind.ToArray();
            _unconfirmed.Remove(change.Action);
        }
    }
}
