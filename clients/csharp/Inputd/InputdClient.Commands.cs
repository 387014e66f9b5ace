#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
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

        /// <summary>Slows the player's actions down or speeds them up: from 0, a pause, to 4.</summary>
        public void SetTimeScale(double scale, long? atTick = null)
        {
            CheckThatItHasGame(nameof(SetTimeScale));
            CheckNumber(scale, 0, Limits.TimeScale, nameof(scale));
            Give(new Request("time_scale") { Scale = scale }, atTick);
        }

        /// <summary>Runs the two motors of the player's pads, each from 0 to 1, for up to 30 s.</summary>
        public void Rumble(double low, double high, double seconds, long? atTick = null)
        {
            CheckThatItHasGame(nameof(Rumble));
            CheckNumber(low, 0, 1, nameof(low));
            CheckNumber(high, 0, 1, nameof(high));
            CheckNumber(seconds, 0, Limits.RumbleSeconds, nameof(seconds));
            // Rounded first, since 0.1f is a little more than 100 ms.
            long durationMs = (long)Math.Ceiling(Math.Round(seconds * 1000, 2));
            Give(new Request("rumble") { Low = low, High = high, DurationMs = durationMs }, atTick);
        }

        /// <summary>Moves the pads of one seat to another. If pads sit there, the two swap.</summary>
        public void Seat(int fromSeat, int toSeat)
        {
            CheckThatItHasGame(nameof(Seat));
            CheckNumber(fromSeat, 1, Limits.Players, nameof(fromSeat));
            CheckNumber(toSeat, 1, Limits.Players, nameof(toSeat));
            Give(new Request("seat") { FromSeat = fromSeat, ToSeat = toSeat }, atTick: null);
        }

        // NaN is within no range.
        private static void CheckNumber(double number, double least, double most, string parameter)
        {
            if (number >= least && number <= most) return;
            throw new ArgumentOutOfRangeException(
                parameter, FormattableString.Invariant($"{parameter} is a number from {least} to {most}, not {number}"));
        }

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

        /// <summary>Returns false if it was dropped, for want of a connection.</summary>
        private bool Give(Request command, long? atTick)
        {
            CheckThatItMayCommand(atTick);
            command.AtTick = atTick;
            lock (_session) return _session.Command(_nowNs(), command);
        }

        private void CheckThatItMayCommand(long? atTick, string? needsGame = null)
        {
            CheckThatItIsOpen();
            if (needsGame != null) CheckThatItHasGame(needsGame);
            CheckTicks(atTick, nameof(atTick));
            if (_session.Identity.Role != Role.Own)
            {
                throw new InvalidOperationException("a client that only watches can give no commands");
            }
        }
    }
}
