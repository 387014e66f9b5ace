#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>A JSON object, which leaves out what is null. DBNull is written as null.</summary>
    internal sealed class Json : IEnumerable
    {
        private readonly List<string> _fields = new();

        public static string Of(object? value) => value switch
        {
            null => "null",
            DBNull => "null",
            Json json => json.ToString(),
            bool flag => flag ? "true" : "false",
            string text => $"\"{string.Concat(text.Select(Escape))}\"",
            Enum name => Of(name.ToString().ToLowerInvariant()),
            byte[] bytes => Of(BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant()),
            double number => number.ToString("R"),
            AxisValue axis => axis.Dimensions == 1 ? Of(axis.X) : Of(new[] { axis.X, axis.Y }),
            IDictionary map => $"{{{string.Join(", ", map.Keys.Cast<object>().Select(key => $"{Of(key)}: {Of(map[key])}"))}}}",
            IEnumerable items => $"[{string.Join(", ", items.Cast<object>().Select(Of))}]",
            _ when value.GetType().IsPrimitive => value.ToString(),
            _ => PropertiesOf(value).ToString(),
        };

        public void Add(string key, object? value)
        {
            if (value != null) _fields.Add($"{Of(key)}: {Of(value)}");
        }

        public void Add(Json more) => _fields.AddRange(more._fields);

        public IEnumerator GetEnumerator() => _fields.GetEnumerator();

        public override string ToString() => $"{{{string.Join(", ", _fields)}}}";

        public static Json PropertiesOf(object value)
        {
            var json = new Json();
            foreach (var property in value.GetType().GetProperties())
            {
                string words = string.Concat(property.Name.Select(c => char.IsUpper(c) ? $"_{c}" : $"{c}"));
                json.Add(words[1..].ToLowerInvariant(), property.GetValue(value));
            }
            return json;
        }

        private static string Escape(char c) =>
            c is < ' ' or > '~' or '"' or '\\' ? $"\\u{(int)c:x4}" : c.ToString();
    }
}
