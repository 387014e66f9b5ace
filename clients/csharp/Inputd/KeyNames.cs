#nullable enable
namespace Inputd
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text.RegularExpressions;
    using Inputd.Internal;

    /// <summary>What a config calls an engine's keys.</summary>
    public static class KeyNames
    {
        // How engines spell a key, in lower case, and how a config does without its underscores.
        private static readonly (string Theirs, string Ours)[] Spellings =
        {
            (@"^(digit|alpha|key|d)(?=\d$)", ""),
            ("^(keypad|kp)", "numpad"),
            ("^(?=(add|subtract|multiply|divide|decimal)$)", "numpad"),
            ("add$", "plus"),
            ("subtract$", "minus"),
            ("decimal$", "period"),
            ("arrow$", ""),
            ("control$", "ctrl"),
            ("(windows|command)$", "meta"),
            ("^return$", "enter"),
            ("^(equal|oemplus)$", "equals"),
            ("^(backquote|quoteleft|oemtilde)$", "grave"),
            ("^(quote|oemquotes)$", "apostrophe"),
            ("^(bracketleft|oemopenbrackets)$", "leftbracket"),
            ("^(bracketright|oemclosebrackets)$", "rightbracket"),
            ("^oemquestion$", "slash"),
            ("^oempipe$", "backslash"),
            ("^oem(?=(semicolon|comma|minus|period)$)", ""),
        };

        /// <summary>
        /// <c>"key_space"</c> for <c>Keys.Space</c>, and so on; null for a key that a config cannot
        /// name. It knows Unity's <c>Key</c> and <c>KeyCode</c>, MonoGame's <c>Keys</c> and Godot's
        /// <c>Key</c>, by the names of their members.
        /// </summary>
        public static string? Of<TKey>(TKey key) where TKey : struct, Enum =>
            Cache<TKey>.Names.GetValueOrDefault(key);

        private static Dictionary<TKey, string> Match<TKey>() where TKey : struct, Enum
        {
            Dictionary<string, string> ours = WindowControls.Keys.ToDictionary(key => key["key_".Length..].Replace("_", ""));
            string[] members = Enum.GetNames(typeof(TKey));
            // MonoGame's name for it. Beside a Backspace, Back is the key of a browser or a phone.
            if (!members.Contains("Backspace")) ours["back"] = "key_backspace";
            var rules = Spellings.Select(each => (Theirs: new Regex(each.Theirs), each.Ours)).ToArray();
            var names = new Dictionary<TKey, string>();
            foreach (string member in members)
            {
                string spelled = rules.Aggregate(member.ToLowerInvariant(), (text, rule) => rule.Theirs.Replace(text, rule.Ours));
                if (ours.TryGetValue(spelled, out string? name)) names[Enum.Parse<TKey>(member)] = name;
            }
            return names;
        }

        private static class Cache<TKey> where TKey : struct, Enum
        {
            public static readonly Dictionary<TKey, string> Names = Match<TKey>();
        }
    }
}
