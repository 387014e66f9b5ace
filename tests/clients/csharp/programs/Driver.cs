#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading;

    /// <summary>For the conformance run, whose README.md gives the contract.</summary>
    internal sealed class Driver
    {
        private readonly InputdClient _pad;
        private readonly List<string> _printed = new();
        private readonly int _frameMs;

        private Driver(InputdClient pad, int frameMs)
        {
            (_pad, _frameMs) = (pad, frameMs);
            JsonLines.Follow(pad, line =>
            {
                _printed.Add(line.ToString());
                Console.WriteLine(line);
            });
        }

        public static int Run(string[] args)
        {
            int? player = args[2] == "0" ? null : int.Parse(args[2]);
            TimeSpan timeout = TimeSpan.FromMilliseconds(int.Parse(args[3]));
            string? key = args.ElementAtOrDefault(4);
            string? address = args[0] == "-" ? null : args[0];
            bool watches = args[1] == "watch";
            bool syncs = args[1] == "sync";
            try
            {
                using InputdClient pad = watches
                    ? InputdClient.Watch(address, player, key, timeout)
                    : InputdClient.Connect(address, player, key, timeout, syncs);
                Console.WriteLine(new Json { { "connected", watches && player == null ? 0 : pad.Player } });
                var driver = new Driver(pad, frameMs: syncs ? 16 : 5);
                while (Console.ReadLine() is string line) driver.Obey(line.Split(' '));
                return 0;
            }
            catch (ConnectException error)
            {
                Console.WriteLine(new Json { { "refused", error.Reason }, { "message", error.Message } });
                return 1;
            }
            catch (ArgumentException error)
            {
                Console.WriteLine(new Json { { "refused", "setting" }, { "message", error.Message } });
                return 1;
            }
        }

        private void Obey(string[] words)
        {
            long? at = words.Length > 2 && words[^2] == "at" ? long.Parse(words[^1]) : null;
            if (at != null) words = words.SkipLast(2).ToArray();
            switch (words[0])
            {
                case "step": _pad.Step(long.Parse(words[1])); break;
                case "until": PollUntil($"\"{words[1]}\"", int.Parse(words[2])); break;
                case "frames": for (int left = int.Parse(words[1]); left > 0; left--) RunFrame(); break;
                case "lead": while (!_pad.IsSynced) RunFrame(); goto case "synced";
                case "synced": Console.WriteLine(new Json { { "synced", _pad.IsSynced } }); break;
                case "state": PrintState(words[1]); break;
                case "axis": PrintAxis(words[1]); break;
                case "flag": _pad.SetFlag(words[1], words[2] == "on", at); break;
                case "capture": _pad.Capture(words[1] == "on", at); break;
                case "context": _pad.SetContext(words[1], at); break;
                case "trigger": _pad.Trigger(words[1], at); break;
                case "finish": _pad.Finish(words[1], at); break;
                case "interrupt": _pad.Interrupt(words[1], at); break;
                case "clear": _pad.Clear(at); break;
                case "pause": _pad.Pause(long.Parse(words[1]), at); break;
                case "rebind": _pad.Rebind(words[1], words.Length > 2 ? words.Skip(2) : null, at); break;
                case "listen": _pad.Listen(words.ElementAtOrDefault(1), at); break;
                default: throw new ArgumentException($"no instruction {words[0]}");
            }
        }

        private void PollUntil(string word, int count)
        {
            while (_printed.Count(line => line.Contains(word)) < count) RunFrame();
        }

        private void RunFrame()
        {
            Thread.Sleep(_frameMs);
            _pad.Poll();
        }

        private void PrintState(string action) => Console.WriteLine(new Json
        {
            { "state", action },
            { "active", _pad.IsActive(action) },
            { "charging", _pad.IsCharging(action) },
            { "just_triggered", _pad.JustTriggered(action) },
            { "just_ended", _pad.JustEnded(action) },
            { "charge", _pad.Charge(action) },
            { "strength", _pad.Strength(action) },
        });

        private void PrintAxis(string name) => Console.WriteLine(new Json
        {
            { "state", name }, { "value", new[] { _pad.Axis(name).X, _pad.Axis(name).Y } },
        });
    }
}
