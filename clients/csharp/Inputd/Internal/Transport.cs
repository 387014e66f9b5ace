#nullable enable
namespace Inputd.Internal
{
    using System;
    using System.Net;
    using System.Net.Sockets;
    using System.Security.Cryptography;
    using System.Threading;

    /// <summary>What a synced poll needs, on the game's thread and under the session's lock.</summary>
    internal interface ITransport : IDisposable
    {
        /// <summary>Reads what has arrived, and sends what is due.</summary>
        void Exchange();

        /// <summary>Until a datagram comes. Where timers are too coarse it ends early, not late.</summary>
        void Doze(long durationNs);
    }

    /// <summary>The socket, and the thread that keeps a session going whatever the game does.</summary>
    internal sealed class Transport : ITransport
    {
        // Waiting on a second socket, to be woken, makes garbage on Mono. So the thread looks this
        // often for a command that the game has sent and that may have to be sent again.
        private const long MaxNapNs = 5 * Times.MillisecondNs;
        private const long RouteCheckNs = 250 * Times.MillisecondNs;
        private const int MostInOneDrain = 256;

        // On Windows, a wait of 1 ms may take 15.6.
        private static readonly bool HasFineTimers = Environment.OSVersion.Platform != PlatformID.Win32NT;

        private readonly byte[] _buffer = new byte[Limits.DatagramBytes + 1];
        private readonly DaemonAddress _address;
        private readonly Launcher? _launcher;
        private readonly Thread _thread;
        private Socket _socket; // replaced only by the thread, under the session's lock
        private IPEndPoint _peer;
        private long _checkRouteNs;
        private long _resolveNs;
        private bool _isStopping;

        public Transport(Identity identity, int? player, Launcher? launcher)
        {
            (_address, _launcher) = (identity.Address, launcher);
            _peer = _address.Resolve();
            _socket = Open(_peer);
            _resolveNs = Times.NowNs() + Limits.ForgetNs;
            Session = new Session(Times.NowNs(), identity, player, NewId, Send);
            _thread = new Thread(Keep) { Name = "inputd client", IsBackground = true };
            _thread.Start();
        }

        public Session Session { get; }

        public void Dispose()
        {
            lock (Session)
            {
                Session.Leave();
                _isStopping = true;
            }
            _thread.Join(TimeSpan.FromSeconds(1)); // it may be looking up a name
        }

        public void Exchange()
        {
            long drainedNs = Times.NowNs();
            Drain();
            Session.Flush(Times.NowNs(), drainedNs);
        }

        // Otherwise the caller spins. To yield could cost a whole time slice on a busy machine.
        public void Doze(long durationNs)
        {
            long wholeMs = durationNs / Times.MillisecondNs;
            try
            {
                if (HasFineTimers && wholeMs > 0) _socket.Poll((int)wholeMs * 1000, SelectMode.SelectRead);
            }
            catch (SocketException)
            {
                // A dead socket, which the thread renews.
            }
        }

        private static ulong NewId()
        {
            var bytes = new byte[sizeof(ulong)];
            RandomNumberGenerator.Fill(bytes);
            return BitConverter.ToUInt64(bytes, 0);
        }

        private static Socket Open(IPEndPoint peer)
        {
            var socket = new Socket(peer.AddressFamily, SocketType.Dgram, ProtocolType.Udp);
            try
            {
                socket.Connect(peer);
                socket.Blocking = false;
                return socket;
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        private static IPAddress? OwnAddress(Socket socket) =>
            (socket.LocalEndPoint as IPEndPoint)?.Address;

        // An error means that nobody is there, which the silence will tell.
        private void Send(ArraySegment<byte> datagram) =>
            _socket.Send(datagram.Array!, datagram.Offset, datagram.Count, SocketFlags.None, out _);

        private void Keep()
        {
            while (RunTurn(out long deadlineNs, out bool isConnected))
            {
                if (!isConnected) TendDaemon();
                try
                {
                    if (isConnected) _resolveNs = Times.NowNs() + Limits.ForgetNs;
                    else RenewSocket();
                }
                catch (SocketException)
                {
                    // There is no route, or no such name, as yet.
                }
                Nap(deadlineNs);
            }
            _socket.Dispose();
        }

        // Starting a process takes a while, so it is done without the lock. The game's thread reads
        // the socket, and tells the launcher of that, only while there is a connection.
        private void TendDaemon()
        {
            if (_launcher?.Tend(Times.NowNs(), _peer, Session.Identity.Key) is not string cause) return;
            lock (Session) Session.NoteFailure(ConnectFailure.Unreachable, cause);
        }

        private bool RunTurn(out long deadlineNs, out bool isConnected)
        {
            lock (Session)
            {
                if (!_isStopping)
                {
                    Exchange();
                    Monitor.PulseAll(Session);
                }
                (deadlineNs, isConnected) = (Session.DeadlineNs, Session.IsConnected);
                return !_isStopping;
            }
        }

        private void Drain()
        {
            for (int count = 0; count < MostInOneDrain; count++)
            {
                int size = _socket.Receive(_buffer, 0, _buffer.Length, SocketFlags.None, out var error);
                if (error == SocketError.WouldBlock) return;
                // Windows has the second name for it.
                if (error is SocketError.ConnectionRefused or SocketError.ConnectionReset) _launcher?.NoteBounce();
                if (error != SocketError.Success) continue;
                _launcher?.NoteAnswer(Times.NowNs());
                Session.Receive(Times.NowNs(), _buffer.AsSpan(0, size));
            }
        }

        private void Nap(long deadlineNs)
        {
            // The system waits whole milliseconds, and would round a shorter wait down to a spin.
            long napNs = Math.Clamp(deadlineNs - Times.NowNs(), Times.MillisecondNs, MaxNapNs);
            try
            {
                _socket.Poll((int)(napNs / 1000), SelectMode.SelectRead);
            }
            catch (SocketException)
            {
                Thread.Sleep(TimeSpan.FromTicks(napNs / 100)); // a dead socket, until it is renewed
            }
        }

        /// <summary>
        /// The daemon's name may have moved, or this machine's own address, which a connected
        /// socket never gives up.
        /// </summary>
        private void RenewSocket()
        {
            long nowNs = Times.NowNs();
            if (nowNs < _checkRouteNs) return;
            _checkRouteNs = nowNs + RouteCheckNs;
            bool isDue = nowNs >= _resolveNs;
            if (isDue)
            {
                _resolveNs = nowNs + Limits.ForgetNs;
                _peer = _address.Resolve();
            }
            Socket spare = Open(_peer);
            try
            {
                if (!isDue && Equals(OwnAddress(spare), OwnAddress(_socket))) return;
                lock (Session) (_socket, spare) = (spare, _socket);
            }
            finally
            {
                spare.Dispose();
            }
        }
    }
}
