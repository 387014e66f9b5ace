#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;
    using System.Text.RegularExpressions;

    internal static class Surface
    {
        private const BindingFlags Own =
            BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

        /// <summary>Every public member of the library, with its types.</summary>
        public static IEnumerable<string> List() =>
            from type in typeof(InputdClient).Assembly.GetExportedTypes()
            from member in type.GetMembers(Own)
            where member is not (MethodInfo { IsSpecialName: true } or FieldInfo { IsSpecialName: true })
            select $"{type.Name}: {Regex.Replace(Describe(member), @"\w+\.|`\d", "")}";

        private static string Describe(MemberInfo member) => member switch
        {
            FieldInfo field => $"{field.Name} = {field.GetRawConstantValue()}",
            PropertyInfo property => $"{property.Name} is {property.PropertyType}",
            EventInfo @event => $"{@event.Name} raises {@event.EventHandlerType}",
            MethodInfo method => $"{method.Name}({Parameters(method)}) gives {method.ReturnType}",
            _ => member.Name,
        };

        private static string Parameters(MethodInfo method) => string.Join(", ", method.GetParameters()
            .Select(each => $"{each.ParameterType} {each.Name}{(each.IsOptional ? "?" : "")}"));
    }
}
