#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading;

    /// <summary>Handlers that a test puts on a client, and what they saw.</summary>
    internal sealed class Game
    {
        private readonly InputdClient _pad;
        private readonly List<Json> _seen = new();
        private readonly Thread _thread = Thread.CurrentThread;

        private Game(InputdClient pad) => _pad = pad;

        public static int ProcessId => System.Diagnostics.Process.GetCurrentProcess().Id;

        public static Game Follow(InputdClient pad)
        {
            var game = new Game(pad);
            JsonLines.Follow(pad, game.See);
            pad.Warned += text => game.See(new Json { { "warning", text } });
            return game;
        }

        public Json[] PopAll()
        {
            Json[] seen = _seen.ToArray();
            _seen.Clear();
            return seen;
        }

        public Json[] Poll()
        {
            _pad.Poll();
            return PopAll();
        }

        /// <summary>An instruction as for a driver. What that prints counts as seen.</summary>
        public void Give(string instruction) => new Driver(_pad, See).Obey(instruction.Split(' '));

        public void FollowAction(string action)
        {
            ActionEvents on = _pad.On(action);
            on.Began += edge => SeeCall("Began", edge.Tick);
            on.Charging += progress => SeeCall("Charging", progress.Tick, progress.Charge);
            on.Triggered += edge => SeeCall("Triggered", edge.Tick);
            on.Updated += progress => SeeCall("Updated", progress.Tick, progress.Charge);
            on.Ended += edge => SeeCall("Ended", edge.Tick);
            on.Interrupted += edge => SeeCall("Interrupted", edge.Tick);
            on.Cancelled += edge => SeeCall("Cancelled", edge.Tick);
            on.Missed += edge => SeeCall("Missed", edge.Tick);
        }

        public long CountUpdatesInAPoll(string action)
        {
            long count = 0;
            _pad.On(action).Updated += _ => count++;
            _pad.Poll();
            return count;
        }

        public void ThrowOnTrigger(string action) =>
            _pad.On(action).Triggered += _ => throw new FormatException("from the game");

        public void PollOnTrigger(string action) => _pad.On(action).Triggered += _ => _pad.Poll();

        private void SeeCall(params object[] words) => See(new Json { { "call", string.Join(" ", words) } });

        private void See(Json line) =>
            _seen.Add(Thread.CurrentThread == _thread ? line : new Json { { "wrong thread", line } });
    }
}
