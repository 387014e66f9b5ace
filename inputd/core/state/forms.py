"""How a value is written into a state, and what it must look like to be read back.

A plain type stands for itself, and msgspec checks it. A `Form` is for all else. It turns a value
into a record of plain types and back, and has the type of that record.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import reduce
from operator import attrgetter, or_
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from msgspec import Meta
from msgspec.structs import astuple

from inputd.core.config import Config
from inputd.core.engine import Guard
from inputd.core.engine.clock import NEVER
from inputd.core.engine.keymap import Keymap
from inputd_protocol.lines import AxisValue

Whole = Annotated[int, Meta(ge=-NEVER, le=NEVER)]
Real = Annotated[float, Meta(ge=-1e30, le=1e30)]
Level = Annotated[float, Meta(ge=-1, le=1)]
# Not `tuple[Level, Level]`: in a union with a bounded number, msgspec 0.23 crashes on that.
AxisLevel = Level | Annotated[tuple[Level, ...], Meta(min_length=2, max_length=2)]


# Players by number and pads by identity, which a restore has displaced. The next fills them in
# again: that is quicker than making them, and leaves the collector no cycles to find.
Spares = dict[Hashable, Any]


class Scope:
    """What one save or restore has to hand."""

    audits = False  # whether each object that is saved must have just what its layout names
    keymap: Keymap  # of the player who is being restored

    def __init__(
        self, config: Config, guards: Mapping[str, Guard], spares: Spares | None = None
    ) -> None:
        self.config = config
        self.guards = guards
        self.spares = {} if spares is None else spares
        self.pooled: dict[Form, list[Any]] = {}
        self.places: dict[int, int] = {}  # in those lists, by id
        self.checks: list[tuple[Hook, Any]] = []


Convert = Callable[[Any, Scope], Any]
Hook = Callable[[Any, Scope], None]


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


class Form:
    def __init__(self, wire: Any, pack: Convert, unpack: Convert) -> None:
        self.wire = wire
        self.pack = pack
        self.unpack = unpack


def generic(origin: Any, *kinds: Any) -> Any:
    """Such as `tuple[A, B]`, of types and of the records of forms."""
    return origin[tuple(kind.wire if isinstance(kind, Form) else kind for kind in kinds)]


def optional(form: Form) -> Form:
    pack, unpack = form.pack, form.unpack
    return Form(
        form.wire | None,
        lambda value, scope: None if value is None else pack(value, scope),
        lambda record, scope: None if record is None else unpack(record, scope),
    )


def many(form: Form, into: Callable[[list[Any]], Any] | None = None, at_least: int = 0) -> Form:
    """A list, or another collection that has an order."""
    pack, unpack = form.pack, form.unpack

    is_pool = isinstance(form, Pool)

    def unpack_all(records: list[Any], scope: Scope) -> Any:
        if records and is_pool:  # most are, and this spares each a call
            records = [*map(scope.pooled[form].__getitem__, records)]
        elif records:
            records = [unpack(each, scope) for each in records]
        return into(records) if into else records

    return Form(
        Annotated[generic(list, form), Meta(min_length=at_least)],
        lambda values, scope: [pack(each, scope) for each in values] if values else (),
        unpack_all,
    )


def unordered(kind: Any, into: Callable[[Any], Any] = set) -> Form:
    """A set of plain values. It is sorted, since its own order differs from process to process."""
    return Form(generic(list, kind), lambda values, _: sorted(values), lambda each, _: into(each))


def keyed(key: Any, form: Form, into: Callable[[dict[Any, Any]], Any] | None = None) -> Form:
    """A dict, in its own order."""
    pack, unpack = form.pack, form.unpack

    def unpack_all(records: dict[Any, Any], scope: Scope) -> Any:
        values = {k: unpack(each, scope) for k, each in records.items()} if records else records
        return into(values) if into else values

    return Form(
        generic(dict, key, form),
        lambda values, scope: (
            {k: pack(each, scope) for k, each in values.items()} if values else {}
        ),
        unpack_all,
    )


def pair(first: Any, form: Form) -> Form:
    """A plain value, and one that has a form."""
    return Form(
        generic(tuple, first, form),
        lambda value, scope: (value[0], form.pack(value[1], scope)),
        lambda record, scope: (record[0], form.unpack(record[1], scope)),
    )


def struct(cls: Any, **narrowed: Any) -> Form:
    """A msgspec Struct, with every field that it has: by its own type unless one is given."""
    hints = get_type_hints(cls)
    kinds = [narrowed.get(name) or _bounded(hints[name]) for name in cls.__struct_fields__]
    forms = [(place, kind) for place, kind in enumerate(kinds) if isinstance(kind, Form)]
    wire = generic(tuple, *kinds)
    if not forms:
        return Form(wire, lambda value, _: astuple(value), lambda record, _: cls(*record))

    def pack(value: Any, scope: Scope) -> Any:
        fields = [*astuple(value)]
        for place, form in forms:
            fields[place] = form.pack(fields[place], scope)
        return fields

    def unpack(record: Any, scope: Scope) -> Any:
        fields = [*record]
        for place, form in forms:
            fields[place] = form.unpack(fields[place], scope)
        return cls(*fields)

    return Form(wire, pack, unpack)


def expect_fields(cls: Any, names: str) -> None:
    """For a Struct or NamedTuple whose form is written by hand, which a new field would miss."""
    if (getattr(cls, "_fields", None) or cls.__struct_fields__) != tuple(names.split()):
        raise TypeError(f"{cls.__name__} has other fields than its form. Bring that up to date")


def _bounded(hint: Any) -> Any:
    """The same type, but with no NaN and no number so large that sums of it could not be saved."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint == AxisValue:
        return AxisLevel
    if origin in (Union, UnionType):
        return reduce(or_, map(_bounded, arguments))
    if origin is not None:
        return generic(origin, *map(_bounded, arguments))
    return Whole if hint is int else Real if hint is float else hint


def one_of(forms: Mapping[type, Form]) -> Form:
    """A value of any of these classes. Its record has a place for each, of which one is filled."""

    def unpack(record: Any, scope: Scope) -> Any:
        given = [each for each in zip(forms.values(), record, strict=True) if each[1] is not None]
        require(len(given) == 1, "a value is of no kind, or of several")
        return given[0][0].unpack(given[0][1], scope)

    def pack(value: Any, scope: Scope) -> Any:
        kind = type(value)
        record = forms[kind].pack(value, scope)
        return [record if each is kind else None for each in forms]

    return Form(generic(tuple, *(form.wire | None for form in forms.values())), pack, unpack)


class InPlace(Form):
    """An object that its owner's constructor has made. Restoring fills it in."""

    def __init__(self, wire: Any, pack: Convert, fill: Callable[[Any, Any, Scope], None]) -> None:
        self.wire = wire
        self.pack = pack
        self.fill = fill


class Layout(InPlace):
    """Accounts for every attribute of an object.

    `saved` has the type or form of each one that is state. `given` names those that the
    constructor or `then` works out, and `idle` those that are empty between ticks.
    `then` runs once the object is filled in, and `check` once everything is.
    """

    def __init__(
        self,
        saved: Mapping[str, Any],
        *,
        given: str = "",
        idle: str = "",
        then: Hook | None = None,
        check: Hook | None = None,
    ) -> None:
        self._names = frozenset((*saved, *given.split(), *idle.split()))
        self._plain = [name for name, kind in saved.items() if not isinstance(kind, Form)]
        forms = {name: kind for name, kind in saved.items() if isinstance(kind, Form)}
        self._places = {name: place for place, name in enumerate([*self._plain, *forms])}
        self._get_plain = _getter(self._plain)
        self._get_idle = _getter(idle.split()) if idle else None
        self._packs = [(attrgetter(name), form.pack) for name, form in forms.items()]
        self._parts = {name: form for name, form in forms.items() if isinstance(form, Layout)}
        self._unpacks: list[tuple[str, int, bool, Any]] = [
            (name, self._places[name], True, form.fill)
            if isinstance(form, InPlace)
            else (name, self._places[name], False, form.unpack)
            for name, form in forms.items()
        ]
        self._then, self._check = then, check
        wire = generic(tuple, *(saved[name] for name in self._places))
        super().__init__(wire, self._pack, self._fill)

    def field(self, record: Any, name: str) -> Any:
        """As it is written, for a constructor that needs it."""
        return record[self._places[name]]

    def made_by(self, make: Callable[[Any, Scope], Any]) -> Form:
        """The form of an object that is made anew, given its record."""

        def unpack(record: Any, scope: Scope) -> Any:
            self._fill(target := make(record, scope), record, scope)
            return target

        return Form(self.wire, self.pack, unpack)

    def paths(self) -> Iterator[str]:
        """To the other objects that filling this one in changes."""
        for name, part in self._parts.items():
            yield name
            yield from (f"{name}.{path}" for path in part.paths())

    def _audit(self, target: Any) -> None:
        has = {*getattr(target, "__dict__", ()), *getattr(target, "__slots__", ())}
        if odd := has ^ self._names:
            where = f"{type(target).__name__}.{min(odd)}"
            raise TypeError(f"{where} is in just one of the class and its Layout. Add or remove it")

    def _pack(self, target: Any, scope: Scope) -> Any:
        if scope.audits:
            self._audit(target)
        if self._get_idle is not None:
            assert not any(self._get_idle(target)), f"{target} is in the middle of a tick"
        record = [*self._get_plain(target)]
        for get, pack in self._packs:
            record.append(pack(get(target), scope))
        return record

    def _fill(self, target: Any, record: Any, scope: Scope) -> None:
        for name, value in zip(self._plain, record):  # noqa: B905
            setattr(target, name, value)
        for name, place, is_part, read in self._unpacks:
            written = record[place]
            if is_part:
                read(getattr(target, name), written, scope)
            else:
                setattr(target, name, None if written is None else read(written, scope))
        if self._then is not None:
            self._then(target, scope)
        if self._check is not None:
            scope.checks.append((self._check, target))


def _getter(names: list[str]) -> Callable[[Any], Iterable[Any]]:
    if len(names) > 1:
        return attrgetter(*names)
    return (lambda target: (getattr(target, names[0]),)) if names else lambda _: ()


class Pool(Form):
    """Objects that several others point at, and that are told apart by identity.

    As a form, it is a pointer. `with_pools` writes the objects, in the order in which they are met.
    """

    layout: Layout  # given later, since it may point at this very pool

    def __init__(self, cls: type[Any]) -> None:
        self.cls = cls
        super().__init__(Annotated[int, Meta(ge=0)], self._place, self._object)

    def _place(self, target: Any, scope: Scope) -> int:
        place = scope.places.get(id(target))
        if place is None:
            members = scope.pooled[self]
            place = scope.places[id(target)] = len(members)
            members.append(target)
        return place

    def _object(self, place: int, scope: Scope) -> Any:
        return scope.pooled[self][place]


def with_pools(form: Form, *pools: Pool) -> Form:
    def pack(value: Any, scope: Scope) -> Any:
        members = scope.pooled = {pool: [] for pool in pools}
        record = form.pack(value, scope)
        written: dict[Pool, list[Any]] = {pool: [] for pool in pools}
        while behind := [pool for pool in pools if len(written[pool]) < len(members[pool])]:
            for pool in behind:
                new = members[pool][len(written[pool]) :]
                written[pool] += [pool.layout.pack(each, scope) for each in new]
        return record, *written.values()

    def unpack(record: Any, scope: Scope) -> Any:
        written = dict(zip(pools, record[1:], strict=True))
        scope.pooled = {pool: [object.__new__(pool.cls) for _ in written[pool]] for pool in pools}
        value = form.unpack(record[0], scope)
        for pool in pools:
            for target, its in zip(scope.pooled[pool], written[pool], strict=True):
                pool.layout.fill(target, its, scope)
        return value

    lists = (generic(list, pool.layout.wire) for pool in pools)
    return Form(generic(tuple, form.wire, *lists), pack, unpack)
