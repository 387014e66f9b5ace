"""Follows a page as its reader would, in an empty folder. The page itself says what to expect.

    ```toml file=NAME    is saved under that name, whatever its language
    ```diff file=NAME    edits that file; @@ parts two edits
    ```sh                each line is run, and must exit 0
    ```console           each line after `$ ` is run, and must print the lines below it
    <!-- player          a script of what the reader presses from then on, in each run
    <!-- prints          lines that the last command must have printed, among others

Any other block fails the test. `inputd serve` and `inputd watch` run beside the game that follows
them or, if none does, beside a stand-in. `make` is only asked what it would do, since `make test`
would run this test.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from markdown_it import MarkdownIt

from inputd_client import Client
from tests.docs.frames import FRAMES
from tests.support.daemon import PATIENCE_S

ROOT = Path(__file__).parents[2]
USUAL_ADDRESS = "127.0.0.1:7477"


class Reader:
    """With `installs` it starts from a new virtual environment, and else it skips `pip`."""

    def __init__(self, folder, installs=False):
        self.outputs_checked = 0
        self._installs = installs
        self._folder = folder / "game"
        self._folder.mkdir()
        self._presses = folder / "player.script"
        self._presses.touch()
        self._in_other_terminals = []
        self._printed = []
        programs = Path(sys.executable).parent
        if installs:
            subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
            programs = folder / "env" / "bin"
        self._env = os.environ | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "INPUTD_LISTEN": "127.0.0.1:0",
            "SDL_VIDEODRIVER": "dummy",
            "SDL_AUDIODRIVER": "dummy",
            "PYGAME_HIDE_SUPPORT_PROMPT": "1",
        }

    def follow(self, markdown):
        for block in MarkdownIt().parse(markdown):
            if block.type in ("fence", "code_block"):
                self._follow_code(block.info, block.content)
            elif note := re.fullmatch(r"<!-- (\w+)\n(.*)-->\s*", block.content, re.DOTALL):
                {"player": self._presses.write_text, "prints": self._expect_among}[note[1]](note[2])
        self._play_with_stand_in()

    def _follow_code(self, info, code):
        match info.replace("file=", "").split():
            case ["diff", name]:
                _edit(self._folder / name, code)
            case [_, name]:
                (self._folder / name).write_text(code)
            case ["sh"]:
                for command in code.splitlines():
                    self._type(command)
            case ["console"]:
                for exchange in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                    command, *shown = exchange.splitlines()
                    self._type(command)
                    assert self._printed == shown, f"{command} printed:\n{self._shown()}"
                    self.outputs_checked += 1
            case _:
                raise AssertionError(f"give this block a file=NAME, or sh or console:\n{code}")

    def _expect_among(self, text):
        for line in text.splitlines():
            assert any(line in each for each in self._printed), f"no {line} in:\n{self._shown()}"
        self.outputs_checked += 1

    def _shown(self):
        return "\n".join(self._printed)

    def _type(self, command):
        match words := shlex.split(command, comments=True):
            case ["make", *targets]:
                self._run(["make", "--dry-run", *targets], cwd=ROOT)
            case ["pip", *_]:
                if self._installs:
                    self._run(words, cwd=ROOT)
            case ["inputd", "serve", *_]:
                self._play_with_stand_in()
                self._in_other_terminals = [words]
            case ["inputd", "watch", *_]:
                self._in_other_terminals.append(words)
            case ["python", name]:
                self._play(lambda address: self._run_game(name, address))
            case _:
                self._play_with_stand_in()
                self._run(["bash", "-o", "pipefail", "-c", command])

    def _run(self, words, cwd=None):
        done = subprocess.run(
            words,
            cwd=cwd or self._folder,
            env=self._env,
            input="",
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE_S,
        )
        assert done.returncode == 0, f"{words}: {done.stderr}"
        self._printed = done.stdout.splitlines()

    def _run_game(self, name, address):
        frames = Path(__file__).with_name("frames.py")
        self._run(["python", frames, name, self._presses, USUAL_ADDRESS, address or ""])

    def _play_with_stand_in(self):
        def stand_in(address):
            with Client(address, timeout=PATIENCE_S) as game:
                game.step(FRAMES, timeout=PATIENCE_S)

        if self._in_other_terminals:
            self._play(stand_in)

    def _play(self, game):
        """Start the daemon and its watchers, if any, run the game, and press Ctrl-C."""
        commands, self._in_other_terminals = self._in_other_terminals, []
        if not commands:
            game(None)
            return
        with ExitStack() as stack:
            daemon = self._start(
                stack,
                commands[0],
                INPUTD_SOURCE="none",
                INPUTD_CLOCK="stepped",
                INPUTD_PLAY=str(self._presses),
                INPUTD_WAIT_CLIENTS=str(len(commands)),
            )
            ready = daemon.stdout.readline()
            assert ready.startswith("listening on "), f"{commands[0]} did not start"
            address = ready.split()[-1]
            watchers = [self._start(stack, each, INPUTD_LISTEN=address) for each in commands[1:]]
            game(address)
            daemon.send_signal(signal.SIGINT)
            for watcher in watchers:
                assert "trigger" in watcher.communicate(timeout=PATIENCE_S)[0]
            assert [each.wait(PATIENCE_S) for each in (daemon, *watchers)] == [0] * len(commands)

    def _start(self, stack, words, **variables):
        process = subprocess.Popen(
            words, cwd=self._folder, env=self._env | variables, stdout=subprocess.PIPE, text=True
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        return process


def _edit(path, diff):
    text = path.read_text()
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(each[1:] for each in lines if each[0] != other) for other in "+-")
        assert text.count(old) == 1, f"{path.name} must hold this once:\n{old}"
        text = text.replace(old, new)
    path.write_text(text)
