#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Diagnostics;
    using System.IO;
    using System.Net;
    using System.Text;

    /// <summary>One run of <c>inputd serve</c>, which ends with this process.</summary>
    internal sealed class DaemonProcess : IDisposable
    {
        private const int MaxErrorChars = 1000;

        private readonly Process _process = new();
        private volatile string _lastLogLine = "";
        private volatile bool _isLogOver;

        public DaemonProcess(string program, string? config, IPEndPoint address, byte[]? key)
        {
            using Process game = Process.GetCurrentProcess();
            bool isWindows = Environment.OSVersion.Platform == PlatformID.Win32NT;
            if (isWindows && File.Exists($"{program}.exe")) program += ".exe";
            ProcessStartInfo start = _process.StartInfo;
            (start.FileName, start.Arguments) = (program, $"serve --listen {address} --exit-with {game.Id}");
            (start.UseShellExecute, start.CreateNoWindow) = (false, true);
            start.RedirectStandardInput = start.RedirectStandardOutput = start.RedirectStandardError = true;
            start.StandardErrorEncoding = Encoding.UTF8;
            // As arguments, a path would need each runtime's own quoting, and anyone could read a key.
            if (config != null) start.EnvironmentVariables["INPUTD_CONFIG"] = config;
            if (key != null)
            {
                start.EnvironmentVariables["INPUTD_KEY"] = BitConverter.ToString(key).Replace("-", "");
                start.EnvironmentVariables.Remove("INPUTD_KEY_FILE");
            }
            _process.ErrorDataReceived += (_, line) => NoteLogLine(line.Data);
            _process.Start();
            _process.BeginOutputReadLine();
            _process.BeginErrorReadLine();
        }

        public bool HasEnded => _isLogOver && _process.HasExited;

        /// <summary>Once it has ended. The last thing that a daemon says is why.</summary>
        public string Outcome => $"ended with status {_process.ExitCode}{(_lastLogLine == "" ? "" : ": ")}{_lastLogLine}";

        public void Dispose() => _process.Dispose();

        private void NoteLogLine(string? line)
        {
            if (line == null) _isLogOver = true;
            else if (!string.IsNullOrWhiteSpace(line)) _lastLogLine = line[..Math.Min(line.Length, MaxErrorChars)];
        }
    }
}
