"""The C header and the shared library. tests/conformance runs a linked program on the new one."""

import re

import pytest

from tests.releases.versions import TREE
from tests.support.c_client import need_toolchain, run

pytestmark = pytest.mark.release

HEADER = "clients/c/include/inputd.h"
MAY_GROW = ("inputd_options", "inputd_line")  # the others stand in arrays, or are passed by value


def assertions(header):
    """C that compiles beside another header only if that one keeps all that this one declares."""
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    yield from re.findall(r"^INPUTD_API [^;]+;", code, re.MULTILINE)
    for name, value in re.findall(r"^#define (INPUTD_\w+) (-?\d+)$", code, re.MULTILINE):
        yield f'_Static_assert({name} == {value}, "{name}");'
    for body in re.findall(r"typedef enum \w+ (\{[^}]+\})", code):
        yield f"enum {body.replace('INPUTD_', 'OLD_INPUTD_')};"
        yield from (
            f'_Static_assert(OLD_{n} == (int){n}, "{n}");' for n in re.findall(r"INPUTD_\w+", body)
        )
    for name, body in re.findall(r"typedef struct (\w+) (\{[^}]+\})", code):
        yield f"typedef struct {body} old_{name};"
        yield from (f"SAME_FIELD({name}, {field});" for field in re.findall(r"(\w+)[,;]", body))
        if name not in MAY_GROW:
            yield f'_Static_assert(sizeof({name}) == sizeof(old_{name}), "{name}");'


PRELUDE = """
#include <inputd.h>
#define TYPE_OF(type, field) __typeof__(((type *)0)->field)
#define SAME_FIELD(type, field) _Static_assert( \\
    offsetof(type, field) == offsetof(old_##type, field) \\
    && __builtin_types_compatible_p(TYPE_OF(type, field), TYPE_OF(old_##type, field)), #field)
"""


def check(released_header, include_folder):
    source = "\n".join([PRELUDE, *assertions(released_header)])
    run("cc", "-std=c11", "-fsyntax-only", "-I", include_folder, "-xc", "-", stdin=source)


def test_the_header_keeps_every_function_constant_and_field(release):
    need_toolchain()
    check((release.source / HEADER).read_text(), (TREE.source / HEADER).parent)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("    INPUTD_PENDING,", "    INPUTD_NEW, INPUTD_PENDING,"),
        ("    bool watch;", "    int watch;"),
        ("    double x, y;", "    double x, y, z;"),
        ("inputd_client *client, int timeout_ms);", "inputd_client *client, long timeout_ms);"),
        ("#define INPUTD_NOW 0", "#define INPUTD_NOW -1"),
    ],
)
def test_a_header_that_would_break_a_program_is_noticed(tmp_path, before, after):
    need_toolchain()
    header = (TREE.source / HEADER).read_text()
    (tmp_path / "inputd.h").write_text(header.replace(before, after))
    with pytest.raises(AssertionError, match="error"):
        check(header, tmp_path)


def exported(version):
    library = version.shared_c / "inputd" / "libinputd.so"
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    soname = re.search(r"SONAME\s+(\S+)", run("objdump", "-p", library))[1]
    return {soname, *(name for name in symbols if name.startswith("inputd_"))}


def test_the_shared_library_keeps_its_name_and_its_symbols(release):
    assert {"libinputd.so.1", "inputd_poll"} <= exported(release) <= exported(TREE)
