#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Globalization;

    internal static class Program
    {
        public static int Main(string[] args)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            return args[0] switch
            {
                "driver" => Driver.Run(args.AsSpan(1).ToArray()),
                "example" => Example.Main(args.AsSpan(1).ToArray()),
                _ => Puppet.Run(),
            };
        }
    }
}
