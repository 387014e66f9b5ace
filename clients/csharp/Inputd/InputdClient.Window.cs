#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Inputd.Internal;

    // The keyboard and the mouse belong to the game's window, so the game passes them on.
    public sealed partial class InputdClient
    {
        // The clients that hold back motion which this thread gave them.
        [ThreadStatic] private static List<InputdClient>? _movers;

        private readonly KeyScreen _screen = new();
        private readonly (string, double)[] _oneChange = new (string, double)[1];

        /// <summary>
        /// Passes on a key or mouse button that has changed: <c>pad.Input("key_space", 1)</c>. A key
        /// that nothing binds stays in the game, unless <see cref="Listen"/> waits.
        /// </summary>
        /// <param name="control">As a config names it. <see cref="KeyNames"/> has an engine's keys.</param>
        /// <param name="strength">1 for down, and 0 for up. For the wheel, anything above 0 is one tap.</param>
        public void Input(string control, double strength)
        {
            _oneChange[0] = (control, strength);
            Input(_oneChange);
        }

        /// <summary>Passes on several that have changed at the same moment.</summary>
        public void Input(params (string Control, double Strength)[] changes)
        {
            CheckThatItMayCommand(atTick: null, needsGame: nameof(Input));
            foreach ((string control, double strength) in changes)
            {
                WindowControls.KnownButton(control);
                CheckNumber(strength, 0, 1, nameof(strength));
            }
            HashSet<string> bound = LegendOf(Player).Passed;
            bool isListening = _listening != null;
            for (ReadOnlySpan<(string, double)> left = changes; !left.IsEmpty;)
            {
                List<(string, double)> passed = _screen.Sift(ref left, bound, ref isListening);
                if (passed.Count > 0) Give(new Request("input") { Values = passed }, atTick: null);
            }
        }

        /// <summary>Passes on motion, at any rate. Right and down are positive.</summary>
        /// <param name="control"><c>"mouse"</c>, in counts, or <c>"gyro"</c>, in degrees.</param>
        /// <param name="dx">Within 1,000,000 either way.</param>
        /// <param name="dy">The same.</param>
        public void Move(string control, double dx, double dy)
        {
            CheckThatItMayCommand(atTick: null, needsGame: nameof(Move));
            WindowControls.CheckMotion(control);
            CheckNumber(dx, -Limits.Motion, Limits.Motion, nameof(dx));
            CheckNumber(dy, -Limits.Motion, Limits.Motion, nameof(dy));
            if ((dx, dy) == (0, 0) || !LegendOf(Player).Passed.Contains(control)) return;
            lock (_session) _session.Move(_nowNs(), control, dx, dy);
            _movers ??= new List<InputdClient>();
            if (!_movers.Contains(this)) _movers.Add(this);
        }

        /// <summary>Voids what keys and mouse buttons hold, since their releases will never come.</summary>
        public void FocusLost()
        {
            CheckThatItMayCommand(atTick: null, needsGame: nameof(FocusLost));
            _screen.Clear();
            Give(new Request("focus_lost"), atTick: null);
        }

        /// <summary>
        /// Says what the player's layout has printed on keys, such as "Z" for <c>key_w</c>. An empty
        /// label restores the key's own.
        /// </summary>
        public void SetKeyLabels(IReadOnlyDictionary<string, string> labels)
        {
            CheckThatItMayCommand(atTick: null, needsGame: nameof(SetKeyLabels));
            (string, string)[] all = labels.Select(each => WindowControls.KnownLabel(each.Key, each.Value)).ToArray();
            for (int at = 0; at < all.Length; at += Limits.KeysInACommand)
            {
                (string, string)[] some = all.Skip(at).Take(Limits.KeysInACommand).ToArray();
                Give(new Request("key_labels") { Labels = some }, atTick: null);
            }
        }

        // The first poll of a frame runs the tick of every player, so all their motion goes first.
        private static void ReleaseMotionOfThisThread()
        {
            if (_movers == null) return;
            foreach (InputdClient mover in _movers) mover.ReleaseMotion();
            _movers.Clear();
        }

        private void ReleaseMotion()
        {
            lock (_session)
            {
                if (!_isDisposed) _session.ReleaseMotion(_nowNs());
            }
        }
    }
}
