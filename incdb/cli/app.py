"""The `incdb` program, and how a function becomes one of its commands."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import wraps
from typing import Annotated, Any

import typer

from incdb.cli import spelling, terminal
from incdb.errors import Error, UsageError

Command = Callable[..., None]

app = typer.Typer(
    help="Mine association rules inside DuckDB, and keep them exact as the data changes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


@dataclass(frozen=True, kw_only=True)
class Group:
    """Options that commands share. Each field is one, named like the library's argument."""

    def given(self) -> dict[str, Any]:
        """The options that the user set. The library has the defaults of the others."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value is not field.default}


def command(
    panel: str, name: str | None = None, help: str | None = None
) -> Callable[[Command], Command]:
    """Add a command under a heading of the help. A `Group` parameter stands for its options."""

    def register(function: Command) -> Command:
        parameters = inspect.signature(function).parameters.values()

        @wraps(function)
        def run(**values: Any) -> None:
            with _errors_reported(), terminal.notes_shown():
                function(**{p.name: _value_of(p, values) for p in parameters})

        options = [option for parameter in parameters for option in _options_of(parameter)]
        vars(run)["__signature__"] = inspect.Signature(options)
        run.__annotations__ = {option.name: option.annotation for option in options}
        app.command(name, help=help, rich_help_panel=panel)(run)
        spelling.OPTIONS.update(option.name for option in options)
        return function

    return register


def exit_status(*errors: BaseException) -> int:
    return 2 if all(isinstance(error, UsageError) for error in errors) else 1


def main() -> None:
    app(prog_name="incdb")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"incdb {version('incdb')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Holds the options that come before a command."""


def _is_group(parameter: inspect.Parameter) -> bool:
    return inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Group)


def _options_of(parameter: inspect.Parameter) -> Iterator[inspect.Parameter]:
    """Typer reads a command's options from its parameters, so each field of a group becomes one."""
    if not _is_group(parameter):
        yield parameter.replace(kind=parameter.KEYWORD_ONLY)
        return
    for each in fields(parameter.annotation):
        info = each.metadata["option"](*each.metadata["names"] or [spelling.flag_of(each.name)])
        annotation: object = Annotated[each.type, info]
        yield inspect.Parameter(
            each.name, parameter.KEYWORD_ONLY, default=each.default, annotation=annotation
        )


def _value_of(parameter: inspect.Parameter, values: dict[str, Any]) -> object:
    if _is_group(parameter):
        return parameter.annotation(
            **{f.name: values[f.name] for f in fields(parameter.annotation)}
        )
    return values[parameter.name]


@contextmanager
def _errors_reported() -> Iterator[None]:
    """The one place where a failure becomes a message and an exit status."""
    try:
        _require_text(sys.argv)
        yield
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Error, OSError) as error:
        terminal.error(error.message if isinstance(error, Error) else str(error))
        raise typer.Exit(exit_status(error)) from None


def _require_text(arguments: list[str]) -> None:
    for argument in arguments:
        try:
            argument.encode()
        except UnicodeEncodeError:
            raise UsageError(f"Arguments must be UTF-8 text, which {argument!r} is not.") from None
