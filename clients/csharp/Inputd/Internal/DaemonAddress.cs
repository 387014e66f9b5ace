#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Linq;
    using System.Net;
    using System.Net.Sockets;
    using System.Text.RegularExpressions;

    internal sealed class DaemonAddress
    {
        private const int DefaultPort = 7477;

        // [IPV6] or a host that is not just a number, and perhaps a port.
        private const string Pattern =
            @"^(?:\[(?<host>[\w:.%-]+)\]|(?![0-9]+(?::|$))(?<host>[\w.-]+))(?::(?<port>[0-9]{1,5}))?$";

        private readonly string _host;
        private readonly int _port;

        private DaemonAddress(string host, int port) => (_host, _port) = (host, port);

        /// <summary>The address that was given, or else the environment's, or else the usual one.</summary>
        public static DaemonAddress Find(string? given)
        {
            if (given != null) return Parse(given);
            string? text = Environment.GetEnvironmentVariable("INPUTD_ADDRESS");
            return string.IsNullOrEmpty(text) ? Parse("127.0.0.1") : Parse(text, "INPUTD_ADDRESS: ");
        }

        public static DaemonAddress Parse(string address, string place = "")
        {
            Match match = Regex.Match(address.Trim(), Pattern);
            Group digits = match.Groups["port"];
            int port = digits.Success ? int.Parse(digits.Value) : DefaultPort;
            if (match.Success && port <= IPEndPoint.MaxPort)
            {
                return new DaemonAddress(match.Groups["host"].Value, port);
            }
            throw new ArgumentException(Wording.Printable(
                $"{place}\"{address}\" is not an address. Write it like 127.0.0.1:7477 or [::1]:7477"));
        }

        /// <summary>IPv4 wins, so that localhost finds the daemon's default address.</summary>
        public IPEndPoint Resolve()
        {
            if (IPAddress.TryParse(_host, out var literal)) return new IPEndPoint(literal, _port);
            IPAddress? found;
            try
            {
                found = Dns.GetHostAddresses(_host)
                    .OrderBy(each => each.AddressFamily != AddressFamily.InterNetwork)
                    .FirstOrDefault();
            }
            catch (ArgumentException)
            {
                found = null; // too long for a name
            }
            if (found == null) throw new SocketException((int)SocketError.HostNotFound);
            return new IPEndPoint(found, _port);
        }

        public override string ToString() =>
            _host.Contains(":") ? $"[{_host}]:{_port}" : $"{_host}:{_port}";
    }
}
