#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Inputd.Internal;

    /// <summary>The library's readers and writers, one at a time, for the vectors.</summary>
    internal static class Codec
    {
        public static byte[] Derive(string key, ulong connection, byte[] cookie) =>
            Keys.Derive(Keys.Find(key)!, connection, cookie);

        public static IEnumerable<byte[]> HmacOfEachPrefix(byte[] key, byte[] message)
        {
            var hmac = new Hmac(key);
            for (int length = 0; length <= message.Length; length++)
            {
                var hash = new byte[Hmac.HashBytes];
                hmac.Compute(message.AsSpan(0, length), hash);
                yield return hash;
            }
        }

        public static Json ReadDown(byte[] bytes)
        {
            var datagram = new Datagram(bytes);
            var down = new Down(datagram.ReadBody());
            return new Json
            {
                { "counter", datagram.Counter }, { "offset", down.Offset }, { "ack", down.Ack },
                { "round_trip_ns", down.RoundTripNs }, { "stamp", down.Stamp }, { "time_ns", down.TimeNs },
                { "running", down.IsRunning }, { "data", down.Data.ToArray() },
            };
        }

        public static object? ReadMessage(byte[] packed)
        {
            Packed message = Packed.ReadMap(packed);
            if (message["type"].Is("welcome")) return new Welcome(message);
            if (message["type"].Is("polled")) return ToJson(new Polled(message));
            if (message["type"].Is("legend")) return new LegendChange(message);
            if (message["type"].Is("settled")) return new Settled(message);
            if (message["type"].Is("part"))
            {
                return new Json { { "last", new Joiner().Add(message, out var data) }, { "data", data.ToArray() } };
            }
            if (new LineReader().Read(message) is not Line line) return null;
            return line.Body is Motion ? line.Motion : line.Body ?? line.Axis;
        }

        /// <summary>How many damaged copies were refused. Any other exception comes out.</summary>
        public static int ReadDamaged(byte[] packed)
        {
            IEnumerable<byte[]> Altered(int at) => Enumerable.Range(0, 256).Where(b => b >= 0xc0 || b % 16 == 15)
                .Select(b => packed.Take(at).Append((byte)b).Concat(packed.Skip(at + 1)).ToArray());

            var random = new Random(1);
            return Enumerable.Range(0, packed.Length)
                .SelectMany(at => Altered(at).Where(_ => random.Next(16) == 0).Append(packed.Take(at).ToArray()))
                .Count(IsRefused);
        }

        public static byte[] WriteDatagram(
            string? key, ulong connection, byte[] cookie, int kind, int counter, string[] fields)
        {
            byte[] written = Array.Empty<byte>();
            bool isHello = (DatagramKind)kind == DatagramKind.Hello;
            var signer = new Signer(Keys.Find(key), connection, isHello ? Array.Empty<byte>() : cookie);
            var outlet = new Outlet(connection, signer, bytes => written = bytes.ToArray());
            for (int earlier = 1; earlier < counter; earlier++) outlet.SendLeave();
            switch ((DatagramKind)kind)
            {
                case DatagramKind.Hello:
                    outlet.SendHello();
                    break;
                case DatagramKind.Join:
                    outlet.SendJoin(
                        cookie,
                        Text(fields, "role") == "own" ? Role.Own : Role.Watch,
                        (int?)Number(fields, "player"),
                        Text(fields, "resume") is string resume ? Convert.ToUInt64(resume, 16) : null,
                        Texts(fields, "features"),
                        Text(fields, "config") == "true");
                    break;
                case DatagramKind.Up:
                    outlet.SendUp(
                        Number(fields, "offset")!.Value,
                        Number(fields, "ack")!.Value,
                        Number(fields, "echo")!.Value,
                        Puppet.FromHex(Text(fields, "data")!));
                    break;
                default:
                    outlet.SendLeave();
                    break;
            }
            return written;
        }

        public static byte[] WriteRequest(string[] fields)
        {
            bool? Switch(string name) => Text(fields, name) is string text ? text == "true" : null;
            double? Float(string name) => Text(fields, name) is string text ? double.Parse(text) : null;
            bool isTune = Text(fields, "type") == "tune";
            return new Request(Text(fields, "type")!)
            {
                Name = Text(fields, "name"),
                Action = Text(fields, "action"),
                On = Switch("on"),
                Id = Number(fields, "id"),
                Ticks = Number(fields, "ticks"),
                Tick = Number(fields, "tick"),
                Number = Number(fields, "number"),
                ClockNs = Number(fields, "clock_ns"),
                Bind = Texts(fields, "bind"),
                Cancel = Texts(fields, "cancel"),
                Axis = isTune ? Text(fields, "axis") : null,
                IsAxis = !isTune && Switch("axis") == true,
                Keeps = Switch("keep") == true,
                Swaps = Switch("swap") == true,
                IsLast = Switch("last") == true,
                InvertsX = Switch("invert_x"),
                InvertsY = Switch("invert_y"),
                Text = Text(fields, "text"),
                Control = Text(fields, "control"),
                Scale = Float("scale"),
                Deadzone = Float("deadzone"),
                Low = Float("low"),
                High = Float("high"),
                Dx = Float("dx"),
                Dy = Float("dy"),
                DurationMs = Number(fields, "duration_ms"),
                FromSeat = Number(fields, "from_seat"),
                ToSeat = Number(fields, "to_seat"),
                Values = Entries(fields, "values")?.Select(each => (each.Key, double.Parse(each.Value))).ToList(),
                Labels = Entries(fields, "labels"),
                Data = Text(fields, "data") is string data ? Puppet.FromHex(data) : null,
                AtTick = Number(fields, "at_tick"),
            }.ToFrames(new Packer()).ToArray();
        }

        public static bool IsRefused(byte[] packed)
        {
            try
            {
                return ReadMessage(packed) == null;
            }
            catch (MalformedException)
            {
                return true;
            }
        }

        private static Json ToJson(Polled polled) => new()
        {
            { "number", polled.Number }, { "tick", polled.Tick }, { "leads", polled.Leads }, { "in_step", polled.InStep },
        };

        private static string? Text(string[] fields, string name) =>
            fields.FirstOrDefault(field => field.StartsWith($"{name}="))?.Split('=')[1];

        private static (string Key, string Value)[]? Entries(string[] fields, string name)
        {
            var entries = fields.Where(field => field.StartsWith($"{name}.")).Select(field => field[(name.Length + 1)..].Split('='));
            return entries.Any() ? entries.Select(entry => (entry[0], entry[1])).ToArray() : null;
        }

        private static string[]? Texts(string[] fields, string name) => Entries(fields, name)?.Select(each => each.Value).ToArray();

        private static long? Number(string[] fields, string name) =>
            Text(fields, name) is string text ? long.Parse(text) : null;
    }
}
