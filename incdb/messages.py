"""Errors and notes that mention incdb's arguments, which each kind of reader spells differently.

The same advice is `min_count=3` in Python, `--min-count 3` on the command line, and "a minimum
count of 3" in a report. So a `Message` keeps the arguments apart from the rest of its text.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from string import Formatter
from typing import Any, Self

PHRASES = {
    "ALTER_HISTORY": "view.alter(keep_changes=…)",
    "BUDGET": "connect(budget=…) or --budget",
    "LEVEL": "baskets(level=…)",
    "NULL_TID": "NULL tid",
    "NULL_TIME": "NULL time",
    "PASS": "pass",
    "PASS_REPLACE": "Pass replace=True",
    "RELOCATE": "relocate(old, new)",
    "REMINE": "refresh(strategy='remine')",
    "REPLACE": "materialize(…, replace=True)",
    "RULES_OR_RELATED": "what rules() or related() gives, or on its view",
    "SUMMARY": "baskets.summary()",
    "TO_BASKETS": " to baskets()",
}
"""Whole phrases that a template can mention like an argument, in their Python spelling."""


@dataclass(frozen=True)
class Mention:
    """An argument in a message, and optionally a value for it."""

    name: str
    value: bool | str | tuple[str, ...] | dict[str, str] | None = None
    """Anything but a boolean is held as the Python literal, or literals, that a user would type."""

    @classmethod
    def of(cls, name: str, value: object) -> Self:
        """The value `...` stands for one that the user must choose."""
        match value:
            case bool():
                return cls(name, value)
            case list() | tuple():
                return cls(name, tuple(map(_literal, value)))
            case Mapping():
                return cls(name, {key: _literal(each) for key, each in value.items()})
        return cls(name, _literal(value))

    def __add__(self, text: str) -> "Message":
        return Message.joined("", [self, text])

    def __str__(self) -> str:
        match self.value:
            case None:
                return PHRASES.get(self.name, self.name)
            case tuple(values):
                return f"{self.name}=[{', '.join(values)}]"
            case dict(entries):
                return f"{self.name}={{{', '.join(f'{k!r}: {v}' for k, v in entries.items())}}}"
        return f"{self.name}={self.value}"


Part = str | Mention


class Message(str):
    """A string in the Python spelling, which also has its `parts`.

    The template is a constant in the syntax of `str.format`. A field without a name takes the next
    of the `values`, which may be another message or a `Mention`. A field with a name mentions that
    argument, with the value of the keyword if there is one.

    `+` keeps the parts. An f-string or `str.join` makes plain text, so use `Message.joined`.

    Example:
        >>> Message("No {} is frequent. Lower {min_support}, or try {top}.", "pair", top=10)
        'No pair is frequent. Lower min_support, or try top=10.'
    """

    parts: tuple[Part, ...]

    def __new__(cls, template: str, /, *values: Any, **arguments: object) -> Self:
        formatter, remaining, parts = Formatter(), iter(values), list[Part]()
        for text, name, spec, conversion in formatter.parse(template):
            parts.append(text)
            if name:
                is_set = name in arguments
                parts.append(Mention.of(name, arguments[name]) if is_set else Mention(name))
            elif name is not None:
                value = formatter.convert_field(next(remaining), conversion)
                parts.append(value if isinstance(value, Part) and not spec else f"{value:{spec}}")
        return cls.joined("", parts)

    @classmethod
    def joined(cls, separator: str, pieces: Iterable[Part]) -> Self:
        separated = [each for piece in pieces for each in (separator, piece)][1:]
        parts = [p for each in separated for p in getattr(each, "parts", [each]) if p]
        message = str.__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(parts)
        return message

    def __add__(self, other: str) -> Self:
        return self.joined("", [self, other])

    def __radd__(self, other: str) -> Self:
        return self.joined("", [other, self])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.joined, ("", self.parts)


def parts_of(text: str) -> tuple[Part, ...]:
    """What to store beside a text, for `restored`. Plain text needs nothing."""
    return text.parts if isinstance(text, Message) else ()


def restored(text: str, parts: Iterable[Part]) -> str:
    """A stored text as the message that it was."""
    return Message.joined("", parts) or text


def pass_to_baskets(*arguments: str) -> Message:
    """Advice to give some arguments of `baskets`, such as "pass time=… to baskets()"."""
    mentions = (Mention.of(argument, ...) for argument in arguments)
    return Message("{PASS} {}{TO_BASKETS}", Message.joined(" and ", mentions))


def spelled(text: str, spell: Callable[[Mention], str]) -> str:
    """The text, with each argument that it mentions spelled by a function."""
    parts = parts_of(text) or [text]
    return "".join(spell(part) if isinstance(part, Mention) else part for part in parts)


def _literal(value: object) -> str:
    if isinstance(value, str):
        return repr(value) if value else '""'
    return "…" if value is ... else format(value, "f" if isinstance(value, Decimal) else "")
