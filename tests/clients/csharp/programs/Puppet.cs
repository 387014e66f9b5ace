#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;

    /// <summary>
    /// Lets a Python test call C#. A line of input is a target, a member and its arguments, between
    /// tabs. The target is a class, or the number of an object that an earlier call gave.
    /// </summary>
    internal static class Puppet
    {
        private static readonly List<object> Objects = new();

        public static int Run()
        {
            while (Console.ReadLine() is string line) Console.WriteLine(Answer(line.Split('\t')));
            return 0;
        }

        public static byte[] FromHex(string text) => Enumerable.Range(0, text.Length / 2)
            .Select(at => Convert.ToByte(text.Substring(2 * at, 2), 16))
            .ToArray();

        private static Json Answer(string[] words)
        {
            try
            {
                object? result = Call(words[0], words[1], words.Skip(2).ToArray());
                if (result is not (InputdClient or Game or Rig)) return new Json { { "result", result } };
                Objects.Add(result);
                return new Json { { "object", Objects.Count - 1 } };
            }
            catch (TargetInvocationException thrown)
            {
                Exception error = thrown.InnerException;
                return new Json
                {
                    { "error", error.GetType().Name },
                    { "message", error.Message },
                    { "reason", (error as ConnectException)?.Reason },
                };
            }
        }

        private static object? Call(string target, string member, string[] arguments)
        {
            object? self = int.TryParse(target, out int number) ? Objects[number] : null;
            Type type = self?.GetType()
                ?? Type.GetType($"Inputd.Tests.{target}")
                ?? typeof(InputdClient).Assembly.GetType($"Inputd.{target}");
            MethodInfo method = type.GetMethods().SingleOrDefault(each => each.Name == member && each.GetParameters().Length >= arguments.Length)
                ?? type.GetProperty(member).GetMethod;
            return method.Invoke(self, method.GetParameters()
                .Select((each, at) => at < arguments.Length
                    ? Parse(arguments[at], Nullable.GetUnderlyingType(each.ParameterType) ?? each.ParameterType)
                    : Type.Missing)
                .ToArray());
        }

        private static object? Parse(string text, Type type)
        {
            if (text == "None") return null;
            if (type == typeof(InputdClient)) return Objects[int.Parse(text)];
            if (type == typeof(TimeSpan)) return TimeSpan.FromSeconds(double.Parse(text));
            if (type.IsAssignableFrom(typeof(string[]))) return text.Split(' ');
            return type == typeof(byte[]) ? FromHex(text) : Convert.ChangeType(text, type);
        }
    }
}
