#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Inputd.Internal;

    // A command is sent at once, and takes effect at the start of the next tick, or of `atTick`.
    public sealed partial class InputdClient
    {
        /// <summary>Sets a flag that the config declares.</summary>
        public void SetFlag(string name, bool on = true, long? atTick = null) =>
            Give(new Request("flag") { Name = Known("flag", name, _view.Flags), On = on }, atTick);

        /// <summary>Makes a charging action trigger, ready or not.</summary>
        public void Trigger(string action, long? atTick = null) =>
            GiveToActivation("trigger", action, atTick);

        /// <summary>Ends an active action.</summary>
        public void Finish(string action, long? atTick = null) =>
            GiveToActivation("finish", action, atTick);

        /// <summary>Interrupts an active action, or cancels a charging one.</summary>
        public void Interrupt(string action, long? atTick = null) =>
            GiveToActivation("interrupt", action, atTick);

        /// <summary>Drops every stroke that waits in a buffer.</summary>
        public void Clear(long? atTick = null) => Give(new Request("clear"), atTick);

        /// <summary>Takes the input for the game's own UI, or gives it back.</summary>
        public void Capture(bool on = true, long? atTick = null) =>
            Give(new Request("capture") { On = on }, atTick);

        /// <summary>Switches to a context that the config declares.</summary>
        public void SetContext(string name, long? atTick = null) =>
            Give(new Request("context") { Name = Known("context", name, _view.Contexts) }, atTick);

        /// <summary>Hit-stop: makes the player's timers stand still. 0 ends a pause.</summary>
        public void Pause(long ticks, long? atTick = null)
        {
            CheckTicks(ticks, nameof(ticks));
            Give(new Request("pause") { Ticks = ticks }, atTick);
        }

        /// <summary>Replaces an action's bindings. Null restores the config's.</summary>
        public void Rebind(string action, IEnumerable<string>? bind, long? atTick = null) =>
            Give(
                new Request("rebind") { Action = KnownAction(action), Bind = bind?.ToArray() },
                atTick);

        /// <summary>Binds an action to the next control pressed. Null stops listening.</summary>
        public void Listen(string? action, long? atTick = null) =>
            Give(
                new Request("listen") { Action = action == null ? null : KnownAction(action) },
                atTick);

        private static string Known(string kind, string name, HashSet<string> names) =>
            names.Contains(name) ? name : throw Wording.NoSuch(kind, name, names);

        private void GiveToActivation(string type, string action, long? atTick)
        {
            CheckThatItMayCommand(atTick);
            // With none open, a command could only hit an activation that the game has not seen.
            if (Find(action, Player) is Activation open)
            {
                Give(new Request(type) { Action = action, Id = open.Begin.Id }, atTick);
            }
        }

        private void Give(Request command, long? atTick)
        {
            CheckThatItMayCommand(atTick);
            command.AtTick = atTick;
            lock (_session) _session.Command(_nowNs(), command);
        }

        private void CheckThatItMayCommand(long? atTick)
        {
            CheckThatItIsOpen();
            CheckTicks(atTick, nameof(atTick));
            if (_session.Identity.Role != Role.Own)
            {
                throw new InvalidOperationException("a client that only watches can give no commands");
            }
        }
    }
}
