"""Prints what a Python program or a shell script can rely on, of the inputd that it runs under."""

import enum
import importlib
import inspect
import json
import typing
from importlib.metadata import entry_points

import click
import msgspec

MODULES = ("inputd", "inputd.testing", "inputd_client")
PROTOCOLS = ("__enter__", "__exit__", "__aenter__", "__aexit__", "__aiter__", "__anext__")
# Games are handed these, and never import them by name.
HANDED_OUT = {"Table": "table", "ActionInfo": "actions", "AxisInfo": "axes"}


def parameters(function):
    return [
        {"name": each.name, "kind": each.kind.name, "default": default_of(each)}
        for each in inspect.signature(function).parameters.values()
    ]


def default_of(parameter):
    return None if parameter.default is parameter.empty else repr(parameter.default)


def describe(name, thing, into):
    if typing.get_args(thing):
        into |= {f"{name} includes {each.__name__}": True for each in typing.get_args(thing)}
    elif not inspect.isclass(thing):
        into[f"{name}()"] = parameters(thing)
    elif issubclass(thing, enum.Enum):
        into |= {f"{name}.{each.name}": each.value for each in thing}
    else:
        describe_class(name, thing, into)


def describe_class(name, cls, into):
    builtin = [base for base in cls.__mro__ if base.__module__ == "builtins"]
    into |= {f"{name} is a {base.__name__}": True for base in builtin}
    if issubclass(cls, msgspec.Struct) or inspect.isfunction(cls.__init__):
        into[f"{name}()"] = parameters(cls)
    for member, value in inspect.getmembers(cls):
        if (member[0] != "_" or member in PROTOCOLS) and not hasattr(builtin[0], member):
            kind = "async " * inspect.iscoroutinefunction(value)
            if inspect.isfunction(value):
                into[f"{kind}{name}.{member}()"] = parameters(value)
            else:
                into[f"{name}.{member}"] = True


def python():
    surface = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            describe(f"{module.__name__}.{name}", getattr(module, name), surface)
    with importlib.import_module("inputd").Local(source="none") as local:
        for name, attribute in HANDED_OUT.items():
            thing = local.table if attribute == "table" else getattr(local.table, attribute)[0]
            describe(name, type(thing), surface)
    (plugin,) = entry_points(group="pytest11", name="inputd")
    surface["the fixture inputd_daemon"] = hasattr(plugin.load(), "inputd_daemon")
    return surface


def command_line(name, command, into):
    context = click.Context(command)
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for place, each in enumerate(arguments):
        into[f"{name} argument {place}"] = {"nargs": each.nargs, "required": each.required}
    needed = [each.name for each in command.params if each.required]
    into[f"{name} needs"] = len(needed)
    for each in (each for each in command.params if each not in arguments):
        default = each.default if isinstance(each.default, str | int | float) else None
        for flag in *each.opts, *each.secondary_opts:
            into[f"{name} {flag}"] = {"is_flag": each.is_flag, "default": default or None}
            into |= {
                f"{name} {flag} {choice}": True for choice in getattr(each.type, "choices", ())
            }
            into |= {f"{name} {flag} from ${each.envvar}": True} if each.envvar else {}
    for word in command.list_commands(context) if isinstance(command, click.Group) else ():
        command_line(f"{name} {word}", command.get_command(context, word), into)
    return into


(script,) = entry_points(group="console_scripts", name="inputd")
home = importlib.import_module("inputd").__file__
print(json.dumps({"home": home, **python(), **command_line("inputd", script.load(), {})}))
