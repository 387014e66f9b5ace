#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.IO;
    using System.Text;

    /// <summary>The game's own config, which goes to the daemon as it is: the daemon reads it.</summary>
    internal static class GameConfig
    {
        private const int MaxNameChars = 200;
        private const int MaxBytes = Limits.JoinedBytes - 1024; // the rest of the request fits in that

        /// <summary>The request, or null if there is no config. With a text, the path is only its name.</summary>
        public static byte[]? ToFrames(string? path, string? text)
        {
            if (path == null && text == null) return null;
            string name = path ?? "the game's config";
            byte[] data = text == null ? Read(name) : Encoding.UTF8.GetBytes(text);
            if (data.Length > MaxBytes) throw Refused(name, $"is larger than the limit of {MaxBytes} bytes");
            var request = new Request("config") { Name = name[Math.Max(0, name.Length - MaxNameChars)..], Data = data };
            return request.ToFrames(new Packer()).ToArray();
        }

        private static byte[] Read(string path)
        {
            try
            {
                using var reader = new BinaryReader(File.OpenRead(path));
                return reader.ReadBytes(MaxBytes + 1);
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException or ArgumentException)
            {
                throw Refused(path, $"cannot be read: {error.Message.TrimEnd('.')}. Name the game's config file");
            }
        }

        private static ConnectException Refused(string name, string cause) => new(name, ConnectFailure.Config, cause);
    }
}
