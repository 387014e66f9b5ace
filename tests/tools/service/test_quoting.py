import pytest

from inputd.tools.service.quoting import command_line, quoted


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("/etc/inputd.toml", "/etc/inputd.toml"),
        ("/a b", '"/a b"'),
        ("/it's", '"/it\'s"'),
        ('/"a"', r'"/\"a\""'),
        ("/100%h", '"/100%%h"'),
        ("/${HOME}", '"/$${HOME}"'),
        ("/a\\", r'"/a\\"'),
        ("/a\nUser=root", r'"/a\x0aUser=root"'),
        ("/é", '"/é"'),
        ("/\udce9", r'"/\xe9"'),
        (";", '";"'),
    ],
)
def test_argument_stays_text(word, written):
    assert command_line(["/bin/python", word]) == f"/bin/python {written}"


def test_program_with_an_odd_name_is_started_by_the_shell():
    assert command_line(["/o'k/python"]) == r'''/bin/sh -c "exec \"$$0\" \"$$@\"" "/o'k/python"'''


def test_dollar_is_left_alone_where_systemd_expands_no_variables():
    assert quoted("A=/$b%c") == '"A=/$b%%c"'
