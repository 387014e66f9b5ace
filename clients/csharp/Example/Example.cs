using System;
using System.Threading;
using Inputd;

// Start `inputd serve`, then `dotnet run` here. It prints player 1's actions until the daemon stops.
internal static class Example
{
    public static int Main(string[] args)
    {
        try
        {
            using var pad = InputdClient.Connect(args.Length > 0 ? args[0] : null, sync: true);
            Play(pad);
            return 0;
        }
        catch (ConnectException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }

    private static void Play(InputdClient pad)
    {
        bool isRunning = true;
        pad.DaemonStopped += () => isRunning = false;
        pad.EdgeArrived += edge => Console.WriteLine(edge);

        while (isRunning)
        {
            pad.Poll();
            if (pad.JustTriggered("attack"))
            {
                var (x, y) = pad.Axis("move");
                Console.WriteLine($"swing towards {x:0.0} {y:0.0}");
                pad.Pause(4); // hit-stop
            }
            Thread.Sleep(16);
        }
    }
}
