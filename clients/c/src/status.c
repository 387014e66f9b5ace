#include "inputd.h"

const char *inputd_status_text(inputd_status status) {
    switch (status) {
    case INPUTD_OK:
        return "done";
    case INPUTD_PENDING:
        return "the ticks have not run yet; poll, then step by 0";
    case INPUTD_DISCONNECTED:
        return "there is no connection to the daemon just now; keep polling";
    case INPUTD_UNREACHABLE:
        return "nobody is listening at that address; start `inputd serve`";
    case INPUTD_REFUSED_KEY:
        return "the daemon has a key, and this client has another or none; set INPUTD_KEY to it";
    case INPUTD_REFUSED_KEYLESS:
        return "this client has a key, and the daemon has none; give both the same";
    case INPUTD_REFUSED_VERSION:
        return "the daemon speaks another version of the protocol; update the older side";
    case INPUTD_REFUSED_OWNED:
        return "another game owns that player; ask for another, or watch";
    case INPUTD_REFUSED_FULL:
        return "the daemon is full, or every player is owned; close another client";
    case INPUTD_REFUSED_PLAYER:
        return "there is no such player; they count from 1 to 64";
    case INPUTD_REFUSED_OTHER:
        return "the daemon refused for a reason that this library does not know; update it";
    case INPUTD_BAD_ADDRESS:
        return "an address is HOST, HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535; "
               "check the one given, or else INPUTD_ADDRESS";
    case INPUTD_BAD_KEY:
        return "a key is 64 hexadecimal digits; check the one given, or else INPUTD_KEY";
    case INPUTD_BAD_ARGUMENT:
        return "an argument is out of range, or the options do not start from INPUTD_OPTIONS_INIT";
    case INPUTD_UNKNOWN_HOST:
        return "the host's name could not be looked up before the time-out; check the address";
    case INPUTD_UNKNOWN_NAME:
        return "the daemon's config has no such name; `inputd check` lists them";
    case INPUTD_NOT_OWNER:
        return "a client that watches cannot give commands";
    case INPUTD_NOT_STEPPED:
        return "the daemon's clock runs by itself; start it with --clock stepped";
    case INPUTD_NO_ROOM:
        return "the command is too long, or too many are waiting to be acknowledged";
    case INPUTD_NO_KEY_SUPPORT:
        return "a key was given to a library without keys; build it with INPUTD_KEYS=ON";
    case INPUTD_SYSTEM_ERROR:
        return "the system gave no memory, sockets or random numbers";
    case INPUTD_UNREADABLE_KEY_FILE:
        return "the file that INPUTD_KEY_FILE names cannot be read; name the daemon's, or unset it";
    case INPUTD_BAD_KEY_FILE:
        return "the file that INPUTD_KEY_FILE names holds no key; `inputd keygen` makes one";
    case INPUTD_FORKED:
        return "this client was inherited through fork; connect another in the child";
    case INPUTD_REFUSED_CONFIG:
        return "the game's config was refused; the option `error` gives the place and the cause";
    case INPUTD_OLD_DAEMON:
        return "this needs a later daemon, which has the feature `game`; update inputd and restart "
               "it";
    case INPUTD_UNKNOWN_CONTROL:
        return "no key, mouse button or motion has that name; they are such as key_a, mouse_left "
               "and mouse";
    }
    return "an unknown status";
}
