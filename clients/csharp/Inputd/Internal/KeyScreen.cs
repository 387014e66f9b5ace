#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>Keeps typing private: "Keys and mouse buttons" in protocol/SPEC.md.</summary>
    internal sealed class KeyScreen
    {
        // Down, and passed on by name, so that its release is too.
        private readonly HashSet<string> _named = new(Limits.KeysInACommand);

        // Down, and to stay nameless until it has been released.
        private readonly HashSet<string> _hidden = new(Limits.KeysInACommand);

        private readonly HashSet<string> _taken = new(Limits.KeysInACommand);
        private readonly List<(string, double)> _passed = new(Limits.KeysInACommand + 1);
        private bool _isAnyDown;

        public void Clear()
        {
            _named.Clear();
            _hidden.Clear();
            _isAnyDown = false;
        }

        /// <summary>
        /// Takes as many changes as one command can hold, which has each control once, and gives
        /// those that may leave the game. The result holds until the next call.
        /// </summary>
        public List<(string, double)> Sift(
            ref ReadOnlySpan<(string, double)> changes, HashSet<string> bound, ref bool isListening)
        {
            _taken.Clear();
            _passed.Clear();
            bool hasHidden = false;
            for (; !changes.IsEmpty && _taken.Count < Limits.KeysInACommand; changes = changes[1..])
            {
                (string control, double strength) = (WindowControls.KnownButton(changes[0].Item1), changes[0].Item2);
                if (!_taken.Add(control)) break;
                bool isWheel = WindowControls.IsWheel(control);
                if (_named.Contains(control))
                {
                    _passed.Add((control, strength));
                    if (strength == 0) _named.Remove(control);
                }
                else if (strength == 0 || _hidden.Contains(control))
                {
                    if (strength == 0) _hidden.Remove(control);
                }
                else if (control != WindowControls.AnyButton && (bound.Contains(control) || isListening))
                {
                    _passed.Add((control, strength));
                    isListening = false; // it hears just the first
                    if (!isWheel) _named.Add(control);
                }
                else if (!isWheel)
                {
                    hasHidden = _hidden.Add(control);
                }
            }
            FollowAnyButton(isPressed: hasHidden && bound.Contains(WindowControls.AnyButton));
            return _passed;
        }

        private void FollowAnyButton(bool isPressed)
        {
            bool isDown = isPressed || (_isAnyDown && _hidden.Count > 0);
            if (isDown != _isAnyDown) _passed.Add((WindowControls.AnyButton, isDown ? 1 : 0));
            _isAnyDown = isDown;
        }
    }
}
