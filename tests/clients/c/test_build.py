"""The library as a user builds it."""

import re
from pathlib import Path

import pytest

from tests.support.c_client import LIBRARY, need, need_toolchain, programs, run
from tests.support.daemon import serve

STRICT = "-Wall -Wextra -pedantic -Werror"
GAME = """
#include <inputd.h>
int main(int, char **argv) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    options.address = argv[1];
    options.timeout_ms = 60000;
    options.key = "a key";
    inputd_client *client;
    if (inputd_connect(&client, &options) != INPUTD_NO_KEY_SUPPORT) return 1;
    options.key = NULL;
    if (inputd_connect(&client, &options) != INPUTD_OK) return 2;
    bool has_table = inputd_tick_hz(client) == 60 && inputd_name(client, INPUTD_ACTIONS, 0) &&
                     !inputd_name(client, INPUTD_AXES, 16) && !inputd_get_player(client, 2);
    inputd_close(client);
    return has_table ? 0 : 3;
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(game CXX)
find_package(inputd 1.0 REQUIRED)
add_executable(game game.cpp)
target_link_libraries(game inputd::inputd)
"""


def build(source, folder, **settings):
    run("cmake", "-S", source, "-B", folder, *(f"-D{k}={v}" for k, v in settings.items()))
    run("cmake", "--build", folder, "--parallel", 2)


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_the_header_is_clean_as(standard):
    need("c++")
    run(
        "c++",
        f"-std={standard}",
        *STRICT.split(),
        "-fsyntax-only",
        f"-I{LIBRARY}/include",
        "-xc++",
        "-",
        stdin=GAME,
    )


@pytest.mark.system
def test_an_installed_shared_library_without_keys_serves_a_game_in_cpp(tmp_path):
    need_toolchain()
    need("c++", "nm")
    build(
        LIBRARY,
        tmp_path / "library",
        BUILD_SHARED_LIBS="ON",
        INPUTD_KEYS="OFF",
        CMAKE_BUILD_TYPE="Release",
        CMAKE_C_FLAGS=STRICT,
    )
    run("cmake", "--install", tmp_path / "library", "--prefix", tmp_path / "prefix")
    (tmp_path / "game.cpp").write_text(GAME)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    build(tmp_path, tmp_path / "build", CMAKE_PREFIX_PATH=tmp_path / "prefix")
    with serve() as daemon:
        run(tmp_path / "build" / "game", daemon.address)

    exported = run("nm", "-Dj", "--defined-only", tmp_path / "library" / "libinputd.so").split()
    header = (LIBRARY / "include" / "inputd.h").read_text()
    assert set(exported) == set(re.findall(r"^INPUTD_API .*?(\w+)\(", header, re.MULTILINE))


@pytest.mark.system
def test_it_builds_for_windows(tmp_path):
    need("x86_64-w64-mingw32-gcc")
    cache = (programs() / "CMakeCache.txt").read_text()
    headers = Path(re.search(r"INPUTD_MSGPACK_INCLUDE_DIR:PATH=(.*)", cache)[1])
    for name in ("msgpack", "msgpack.h"):  # without the rest of this system's headers
        (tmp_path / name).symlink_to(headers / name)
    build(
        LIBRARY,
        tmp_path / "build",
        CMAKE_SYSTEM_NAME="Windows",
        CMAKE_C_COMPILER="x86_64-w64-mingw32-gcc",
        CMAKE_C_FLAGS=STRICT,
        BUILD_SHARED_LIBS="ON",
        INPUTD_KEYS="OFF",
        INPUTD_MSGPACK_INCLUDE_DIR=tmp_path,
    )
    assert (tmp_path / "build" / "inputd_example.exe").read_bytes().startswith(b"MZ")
