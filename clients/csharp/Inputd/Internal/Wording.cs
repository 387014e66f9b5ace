#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;

    internal static class Wording
    {
        public const string TooOld = "needs a later daemon, which has the feature `game`. Update inputd and restart it";

        /// <summary>Escapes whatever could steer a terminal or forge a line of a log.</summary>
        public static string Printable(string text) =>
            string.Concat(text.Select(c => IsPrintable(c) ? c.ToString() : $"\\u{(int)c:x4}"));

        public static ArgumentException NoSuch(string kind, string name, IEnumerable<string> known)
        {
            string names = known.Any() ? string.Join(", ", known) : "none";
            return new ArgumentException(Printable($"no {kind} \"{name}\". The config has: {names}"));
        }

        private static bool IsPrintable(char c) =>
            char.GetUnicodeCategory(c) is not (UnicodeCategory.Control or UnicodeCategory.Format
                or UnicodeCategory.LineSeparator or UnicodeCategory.ParagraphSeparator);
    }
}
