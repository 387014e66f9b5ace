// Compiled with the library. A game's classes often have no namespace, and must hide none of ours.
[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Programs")]

internal class Action { }
internal class Edge { }
internal class Legend { }
internal class Line { }
internal class Link { }
internal class Match { }
internal class Monitor { }
internal class Motion { }
internal class Process { }
internal class Session { }
internal class Socket { }
internal class Stopwatch { }
internal class Table { }
internal class View { }
