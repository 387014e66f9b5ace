#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>Each way in which an engine spells a key, and some keys that a config cannot name.</summary>
    internal static class EngineKeys
    {
        public enum UnityKey
        {
            None, A, D, Digit0, F1, Space, Enter, Backspace, Backquote, Quote, LeftBracket, Equals, UpArrow, PageUp,
            LeftCtrl, RightAlt, AltGr = RightAlt, LeftMeta, LeftWindows = LeftMeta, Numpad7, NumpadEnter, NumpadPlus,
            NumpadEquals, OEM1,
        }

        public enum UnityKeyCode
        {
            Alpha1, Keypad1, KeypadPeriod, KeypadEnter, Return, Backspace, BackQuote, LeftControl, RightCommand,
            Plus, DoubleQuote, F13, Mouse0,
        }

        public enum MonoGame
        {
            W, D1, NumPad1, Back, Up, CapsLock, LeftControl, LeftWindows, Add, Subtract, Multiply, Divide, Decimal,
            OemPlus, OemMinus, OemComma, OemPeriod, OemSemicolon, OemQuestion, OemTilde, OemQuotes, OemPipe,
            OemOpenBrackets, OemCloseBrackets, OemBackslash, BrowserBack,
        }

        public enum Godot : long
        {
            Key1, Kp1, KpAdd, KpSubtract, KpEnter, Shift, Ctrl, Pageup, Equal, Apostrophe, Quoteleft, Bracketleft,
            Bracketright, Backspace, Back, Quotedbl,
        }

        public static Dictionary<string, string[]> Named() => new()
        {
            ["UnityKey"] = Named<UnityKey>(),
            ["UnityKeyCode"] = Named<UnityKeyCode>(),
            ["MonoGame"] = Named<MonoGame>(),
            ["Godot"] = Named<Godot>(),
        };

        public static IEnumerable<string> Known() => Internal.WindowControls.Keys;

        private static string[] Named<TKey>() where TKey : struct, Enum =>
            Enum.GetValues(typeof(TKey)).Cast<TKey>().Distinct().Select(key => KeyNames.Of(key) ?? "-").ToArray();
    }
}
