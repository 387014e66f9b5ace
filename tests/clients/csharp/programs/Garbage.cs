#nullable enable
namespace Inputd.Tests
{
    using System;
    using System.Reflection;
    using System.Threading;

    /// <summary>Counts the bytes that the game's thread and the background thread allocate.</summary>
    internal sealed class Garbage
    {
        private readonly Thread _gameThread = Thread.CurrentThread;
        private readonly InputdClient _pad;
        private long _backgroundBytes;
        private long _backgroundSends;
        private long _gameBytes;
        private int _axisChanges;
        private int _updates;
        private int _gaps;

        private Garbage(InputdClient pad)
        {
            _pad = pad;
            pad.AxisChanged += _ => _axisChanges++;
            pad.On("jump").Updated += _ => _updates++;
            pad.GapOccurred += _ => _gaps++;
            ListenToSends();
        }

        /// <summary>The daemon is stepped, holds jump, and moves the stick on every tick.</summary>
        public static Json Measure(InputdClient pad, int ticks)
        {
            var garbage = new Garbage(pad);
            garbage.Play(ticks); // the runtime allocates when it first runs a method
            return garbage.Play(ticks);
        }

        /// <summary>The daemon runs by itself, and the client syncs. Gives the game's bytes.</summary>
        public static long OfSyncedFrames(InputdClient pad, int frames)
        {
            var garbage = new Garbage(pad);
            for (int led = 0; led < frames; led += pad.IsSynced ? 1 : 0)
            {
                Thread.Sleep(2 + led % 3 * 4); // unsteady, so that polls have to wait
                garbage.Frame(setsFlag: false);
            }
            return garbage._gameBytes;
        }

        /// <summary>The daemon is stepped, and binds these to axes alone, so that no edge comes.</summary>
        public static Json OfKeysAndMouse(InputdClient pad, int ticks)
        {
            (long bytes, double moved, int letters) = (0, 0, 0);
            pad.Moved += _ => { };
            for (int tick = 1; tick <= ticks; tick++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                pad.Input(KeyNames.Of(EngineKeys.MonoGame.W)!, tick % 2);
                pad.Input("key_p", tick % 2);
                pad.SetTimeScale(1);
                for (int report = 0; report < 100; report++) pad.Move("mouse", 1, 0);
                bytes += GC.GetAllocatedBytesForCurrentThread() - before;
                pad.Step(wait: false);
                before = GC.GetAllocatedBytesForCurrentThread();
                for (double wanted = moved + 50; moved < wanted; moved += pad.Delta("look").X)
                {
                    Thread.Sleep(1);
                    pad.Poll();
                }
                letters = pad.Prompt("move.up").Length + pad.Family().Length + pad.Bindings("jump").Count
                    + pad.SaveBindings().Length + (int)pad.Tuning("look").Scale + (pad.Listening()?.Length ?? 0);
                bytes += GC.GetAllocatedBytesForCurrentThread() - before;
            }
            return new Json { { "bytes", bytes }, { "moved", moved }, { "letters", letters } };
        }

        public static long OfAnArray(int length)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            GC.KeepAlive(new byte[length]);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        private static FieldInfo Field(object owner, string name) =>
            owner.GetType().GetField(name, BindingFlags.Instance | BindingFlags.NonPublic);

        private Json Play(int ticks)
        {
            (_gameBytes, _axisChanges, _updates, _gaps) = (0, 0, 0, 0);
            (long bytes, long sends) = (Volatile.Read(ref _backgroundBytes), Volatile.Read(ref _backgroundSends));
            for (int tick = 1; tick <= ticks; tick++)
            {
                _pad.Step(wait: false);
                while (_axisChanges < tick) Frame(setsFlag: true);
            }
            // With no more to say, only a keepalive makes the background thread send.
            Thread.Sleep(50);
            long quietSends = Volatile.Read(ref _backgroundSends);
            while (Volatile.Read(ref _backgroundSends) == quietSends && _gaps == 0) Frame(setsFlag: false);
            return new Json
            {
                { "game_bytes", _gameBytes }, { "background_bytes", _backgroundBytes - bytes },
                { "background_sends", _backgroundSends - sends }, { "updates", _updates }, { "gaps", _gaps },
            };
        }

        private void Frame(bool setsFlag)
        {
            Thread.Sleep(1);
            long before = GC.GetAllocatedBytesForCurrentThread();
            _pad.Poll();
            var (x, y) = _pad.Axis("move");
            bool isBusy = _pad.IsActive("jump") | _pad.IsCharging("heavy") | _pad.JustTriggered("jump")
                | _pad.JustEnded("jump") | _pad.Charge("heavy") + _pad.Strength("jump") + x + y > 0;
            if (setsFlag) _pad.SetFlag("grounded", isBusy);
            _gameBytes += GC.GetAllocatedBytesForCurrentThread() - before;
        }

        // A thread can count only its own bytes, so the background thread is asked as it sends.
        private void ListenToSends()
        {
            var session = (Internal.Session)Field(_pad, "_session").GetValue(_pad);
            object outlet = Field(session.Link!, "_outlet").GetValue(session.Link);
            Action<ArraySegment<byte>> note = _ =>
            {
                if (Thread.CurrentThread == _gameThread) return;
                Volatile.Write(ref _backgroundBytes, GC.GetAllocatedBytesForCurrentThread());
                Interlocked.Increment(ref _backgroundSends);
            };
            FieldInfo send = Field(outlet, "_send");
            send.SetValue(outlet, (Action<ArraySegment<byte>>)send.GetValue(outlet) + note);
        }
    }
}
