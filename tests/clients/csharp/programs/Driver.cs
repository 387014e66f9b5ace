#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using System.Threading;

    /// <summary>For the conformance run, whose README.md gives the contract.</summary>
    internal sealed class Driver
    {
        private readonly InputdClient _pad;
        private readonly List<string> _printed = new();
        private readonly Dictionary<string, double[]> _totals = new();
        private readonly Action<Json> _say;
        private readonly int _frameMs;

        public Driver(InputdClient pad, Action<Json> say, int frameMs = 0) => (_pad, _say, _frameMs) = (pad, say, frameMs);

        public static int Run(string[] args)
        {
            int? player = args[2] == "0" ? null : int.Parse(args[2]);
            TimeSpan timeout = TimeSpan.FromMilliseconds(int.Parse(args[3]));
            string? key = args.ElementAtOrDefault(4);
            string? address = args[0] == "-" ? null : args[0];
            bool watches = args[1] == "watch";
            bool syncs = args[1] == "sync";
            string? config = Environment.GetEnvironmentVariable("DRIVER_CONFIG");
            try
            {
                // In C# that mistake does not compile.
                if (watches && config != null) return Refuse("config", "a client that watches has no such argument");
                using InputdClient pad = watches
                    ? InputdClient.Watch(address, player, key, timeout)
                    : InputdClient.Connect(address, player, key, timeout, syncs, config);
                Console.WriteLine(new Json { { "connected", watches && player == null ? 0 : pad.Player } });
                var driver = new Driver(pad, Console.WriteLine, frameMs: syncs ? 16 : 5);
                JsonLines.Follow(pad, driver.PrintLine);
                while (Console.ReadLine() is string line) driver.Obey(line.Split(' '));
                return 0;
            }
            catch (ConnectException error)
            {
                return Refuse(error.Reason, error.Message);
            }
            catch (ArgumentException error)
            {
                return Refuse("setting", error.Message);
            }
        }

        public void Obey(string[] words)
        {
            long? at = words.Length > 2 && words[^2] == "at" ? long.Parse(words[^1]) : null;
            try
            {
                Obey(at == null ? words : words.SkipLast(2).ToArray(), at);
            }
            catch (NotSupportedException error) when (error.Message.Contains("the feature `game`"))
            {
                _say(new Json { { "lacks", "game" } });
            }
        }

        private static int Refuse(object reason, string message)
        {
            Console.WriteLine(new Json { { "refused", reason }, { "message", message } });
            return 1;
        }

        private static Dictionary<string, string> Pairs(IEnumerable<string> words) =>
            words.Zip(words.Skip(1), (key, value) => (key, value)).Where((_, at) => at % 2 == 0)
                .ToDictionary(pair => pair.key, pair => pair.value);

        private void Obey(string[] words, long? at)
        {
            switch (words[0])
            {
                case "step": _pad.Step(long.Parse(words[1])); AddDeltas(); break;
                case "until": PollUntil($"\"{words[1]}\"", int.Parse(words[2])); break;
                case "frames": for (int left = int.Parse(words[1]); left > 0; left--) RunFrame(); break;
                case "lead": while (!_pad.IsSynced) RunFrame(); goto case "synced";
                case "synced": _say(new Json { { "synced", _pad.IsSynced } }); break;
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
                case "listen": Listen(words, at); break;
                case "tune": Tune(words[1], Pairs(words.Skip(2)), at); break;
                case "time_scale": _pad.SetTimeScale(Number(1), at); break;
                case "rumble": _pad.Rumble(Number(1), Number(2), Number(3) / 1000, at); break;
                case "load_bindings": _pad.LoadBindings(File.ReadAllText(words[1]), at); break;
                case "input": _pad.Input(Enumerable.Range(1, words.Length / 2).Select(n => (words[2 * n - 1], Number(2 * n))).ToArray()); break;
                case "move": _pad.Move(words[1], Number(2), Number(3)); break;
                case "focus_lost": _pad.FocusLost(); break;
                case "key_labels": _pad.SetKeyLabels(Pairs(words.Skip(1))); break;
                case "seat": _pad.Seat(int.Parse(words[1]), int.Parse(words[2])); break;
                default: _say(Answer(words[0], words.ElementAtOrDefault(1))); break;
            }

            double Number(int place) => double.Parse(words[place]);
        }

        private Json Answer(string verb, string name) => verb switch
        {
            "family" => new Json { { verb, _pad.Family() } },
            "listening" => new Json { { verb, (object?)_pad.Listening() ?? DBNull.Value } },
            "save_bindings" => new Json { { "saved", _pad.SaveBindings() } },
            "caption" => new Json { { verb, name }, { "prompt", _pad.Prompt(name) }, { "bindings", _pad.Bindings(name) } },
            "tuning" => new Json { { verb, name }, Json.PropertiesOf(_pad.Tuning(name)) },
            "delta" => new Json { { verb, name }, { "value", _pad.Delta(name) } },
            "total" => new Json { { verb, name }, { "value", _totals[name] } },
            _ => throw new ArgumentException($"no instruction {verb}"),
        };

        private void Listen(string[] words, long? at) => _pad.Listen(
            words.ElementAtOrDefault(1),
            at,
            keep: words.Contains("keep"),
            swap: words.Contains("swap"),
            cancel: words.SkipWhile(word => word != "cancel").Skip(1));

        private void Tune(string axis, Dictionary<string, string> given, long? at)
        {
            double? Number(string key) => given.TryGetValue(key, out string text) ? double.Parse(text) : null;
            bool? Switch(string key) => given.TryGetValue(key, out string text) ? text == "on" : null;
            _pad.Tune(axis, Number("scale"), Switch("invert_x"), Switch("invert_y"), Number("deadzone"), at);
        }

        private void PrintLine(Json line)
        {
            _printed.Add(line.ToString());
            _say(line);
        }

        private void AddDeltas()
        {
            foreach (string axis in _pad.Table.Axes.Where(each => each.IsMotion).Select(each => each.Name))
            {
                double[] total = _totals.GetValueOrDefault(axis, new double[2]);
                _totals[axis] = new[] { total[0] + _pad.Delta(axis).X, total[1] + _pad.Delta(axis).Y };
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
            AddDeltas();
        }

        private void PrintState(string action) => _say(new Json
        {
            { "state", action },
            { "active", _pad.IsActive(action) },
            { "charging", _pad.IsCharging(action) },
            { "just_triggered", _pad.JustTriggered(action) },
            { "just_ended", _pad.JustEnded(action) },
            { "charge", _pad.Charge(action) },
            { "strength", _pad.Strength(action) },
        });

        private void PrintAxis(string name) => _say(new Json
        {
            { "state", name }, { "value", new[] { _pad.Axis(name).X, _pad.Axis(name).Y } },
        });
    }
}
