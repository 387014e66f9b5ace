#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;
    using Inputd.Internal;

    // Prompts and a controls menu. A name is that of an action, an axis, or a side such as
    // "move.left". An action wins over an axis of the same name, unless `axis` is true.
    public sealed partial class InputdClient
    {
        private Legends _legends; // as of the last poll
        private string? _listening;

        /// <summary>
        /// Of the device used last: xbox, playstation, nintendo, generic or keyboard. More may come.
        /// </summary>
        public string Family(int? player = null) => LegendFor(nameof(Family), player).Family;

        /// <summary>What that device has printed on it for the name. Empty if nothing is bound there.</summary>
        public string Prompt(string name, int? player = null, bool axis = false) =>
            LegendFor(nameof(Prompt), player).CaptionOf(name, IsAxis(name, axis)).Prompt;

        /// <summary>The bindings in force, as a config writes them.</summary>
        public IReadOnlyList<string> Bindings(string name, int? player = null, bool axis = false) =>
            LegendFor(nameof(Bindings), player).CaptionOf(name, IsAxis(name, axis)).Bindings;

        /// <summary>How an axis responds now, for a menu to show.</summary>
        public AxisTuning Tuning(string axis, int? player = null) =>
            LegendFor(nameof(Tuning), player).TuningOf(KnownAxis(axis));

        /// <summary>The player's rebinds and tuning, as text for <see cref="LoadBindings"/>.</summary>
        public string SaveBindings(int? player = null) => LegendFor(nameof(SaveBindings), player).Saved;

        /// <summary>The name given to <see cref="Listen"/>, until a poll brings its end. Otherwise null.</summary>
        public string? Listening()
        {
            CheckThatItHasGame(nameof(Listening));
            return _listening;
        }

        /// <summary>Replaces the bindings of an action, an axis or a side. Null restores the config's.</summary>
        public void Rebind(string action, IEnumerable<string>? bind, long? atTick = null, bool axis = false)
        {
            var rebind = new Request("rebind") { Action = action, Bind = bind?.ToArray(), IsAxis = IsAxis(action, axis) };
            if (rebind.NeedsGame) CheckThatItHasGame("Rebind for an axis");
            Give(rebind, atTick);
        }

        /// <summary>Binds an action, an axis or a side to the next control pressed.</summary>
        /// <param name="action">Null stops listening.</param>
        /// <param name="atTick">The next tick unless given.</param>
        /// <param name="axis">The name is that of an axis, though an action has it too.</param>
        /// <param name="keep">Replaces only the bindings on the same kind of device.</param>
        /// <param name="swap">Whatever had the new control gets the old one.</param>
        /// <param name="cancel">Up to 16 controls that end the listening with no change.</param>
        public void Listen(
            string? action,
            long? atTick = null,
            bool axis = false,
            bool keep = false,
            bool swap = false,
            IEnumerable<string>? cancel = null)
        {
            var listen = new Request("listen")
            {
                Action = action,
                IsAxis = action != null && IsAxis(action, axis),
                Keeps = keep,
                Swaps = swap,
                Cancel = cancel?.ToArray() is { Length: > 0 } controls ? controls : null,
            };
            if (listen.Cancel?.Length > Limits.CancelControls)
            {
                throw new ArgumentException($"it may name at most {Limits.CancelControls} controls", nameof(cancel));
            }
            if (listen.NeedsGame) CheckThatItHasGame("Listen for an axis, or with keep, swap or cancel,");
            _listening = Give(listen, atTick) ? action : null;
        }

        /// <summary>Sets what is given of how an axis responds. With nothing given, restores the config's.</summary>
        public void Tune(
            string axis,
            double? scale = null,
            bool? invertX = null,
            bool? invertY = null,
            double? deadzone = null,
            long? atTick = null)
        {
            CheckThatItHasGame(nameof(Tune));
            CheckNumber(scale ?? 0, 0, Limits.AxisScale, nameof(scale));
            CheckNumber(deadzone ?? 0, 0, Limits.Deadzone, nameof(deadzone));
            var tune = new Request("tune")
            {
                Axis = KnownAxis(axis), Scale = scale, InvertsX = invertX, InvertsY = invertY, Deadzone = deadzone,
            };
            Give(tune, atTick);
        }

        /// <summary>
        /// Goes by what <see cref="SaveBindings"/> gave. What no longer fits is skipped, with a warning.
        /// </summary>
        public void LoadBindings(string text, long? atTick = null)
        {
            CheckThatItHasGame(nameof(LoadBindings));
            if (Encoding.UTF8.GetByteCount(text) > Limits.SavedBytes)
            {
                throw new ArgumentException($"saved bindings are at most {Limits.SavedBytes / 1024} KiB", nameof(text));
            }
            Give(new Request("load_bindings") { Text = text }, atTick);
        }

        private Legend LegendOf(int? player) => _legends[KnownPlayer(player)];

        private Legend LegendFor(string call, int? player)
        {
            CheckThatItHasGame(call);
            return LegendOf(player);
        }

        private bool IsAxis(string name, bool mustBeAxis)
        {
            if (!mustBeAxis && _view.Actions.ContainsKey(name)) return false;
            if (_view.AxesAndSides.Contains(name)) return true;
            throw mustBeAxis
                ? Wording.NoSuch("axis", name, _view.AxesAndSides)
                : Wording.NoSuch("action", name, _view.Actions.Keys.Concat(_view.AxesAndSides));
        }

        // A rebound names a whole axis, whichever side was listened for.
        private void EndListening(string name, bool isAxis)
        {
            int dot = _listening?.LastIndexOf('.') ?? -1;
            if (_listening == name || (isAxis && dot >= 0 && _listening![..dot] == name)) _listening = null;
        }
    }
}
