#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;

    /// <summary>The names of what a game passes on from its window.</summary>
    internal static class WindowControls
    {
        public const string AnyButton = "any_button"; // stands for the keys that are not named

        public static readonly string[] Motions = { "mouse", "gyro" };

        public static readonly HashSet<string> Keys = new((
            "a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 "
            + "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 enter escape backspace tab space caps_lock "
            + "minus equals left_bracket right_bracket backslash semicolon apostrophe grave comma period slash "
            + "insert delete home end page_up page_down left right up down "
            + "numpad_0 numpad_1 numpad_2 numpad_3 numpad_4 numpad_5 numpad_6 numpad_7 numpad_8 numpad_9 "
            + "numpad_divide numpad_multiply numpad_minus numpad_plus numpad_enter numpad_period "
            + "ctrl left_ctrl right_ctrl shift left_shift right_shift alt left_alt right_alt meta left_meta right_meta")
            .Split(' ').Select(key => $"key_{key}"));

        private static readonly string[] OtherButtons =
            { "mouse_left", "mouse_right", "mouse_middle", "mouse_back", "mouse_forward", "wheel_up", "wheel_down", AnyButton };

        public static bool IsWheel(string control) => control is "wheel_up" or "wheel_down";

        /// <summary>Gives its main name.</summary>
        public static string KnownButton(string control) =>
            Array.IndexOf(OtherButtons, control) >= 0 ? control : KnownKey(control, "key or mouse button");

        public static void CheckMotion(string control)
        {
            if (Array.IndexOf(Motions, control) >= 0) return;
            throw new ArgumentException(Wording.Printable($"no motion \"{control}\". Use mouse or gyro"));
        }

        public static (string Key, string Label) KnownLabel(string key, string label)
        {
            string name = KnownKey(key, "key");
            return Encoding.UTF8.GetByteCount(label) <= Limits.LabelBytes && Wording.Printable(label) == label
                ? (name, label)
                : throw new ArgumentException($"the label of {name} is at most {Limits.LabelBytes} bytes of text");
        }

        private static string KnownKey(string key, string kind) => key switch
        {
            "key_esc" => "key_escape",
            "key_return" => "key_enter",
            _ when Keys.Contains(key) => key,
            _ => throw new ArgumentException(Wording.Printable(
                $"no {kind} \"{key}\". Name it as a config does, like key_left_ctrl, or use KeyNames.Of")),
        };
    }
}
