"""What a user can say about a CSV file or a spreadsheet that the file leaves open."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from incdb.errors import UsageError
from incdb.wording import alternatives


@dataclass(frozen=True)
class CsvOptions:
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    reads_amounts: bool = False
    """Whether `$2.50` is a number, and `9:15 -0500` a time. To a view of 0.1.0 they are text."""

    def given(self) -> dict[str, str]:
        """The options that the user set."""
        return {option: value for option, value in vars(self).items() if isinstance(value, str)}


def checked(given: object) -> CsvOptions:
    if not isinstance(given, Mapping):
        raise UsageError(f"item_info_csv is a dict such as {{'decimal': ','}}, not {given!r}.")
    known = [field.name for field in fields(CsvOptions) if field.default is None]
    for option, value in given.items():
        if option not in known:
            hint = alternatives(str(option), known)
            raise UsageError(f"item_info_csv has no option {option!r}.{hint}")
        if value is not None and not (isinstance(value, str) and value):
            raise UsageError(f"{option} must be text, not {value!r}.")
    options = CsvOptions(**given)
    if options.delimiter and (len(options.delimiter) > 1 or options.delimiter in '"\r\n'):
        raise UsageError(f"delimiter is one character such as ';', not {options.delimiter!r}.")
    if options.decimal not in (None, ".", ","):
        raise UsageError(f"decimal is '.' or ',', not {options.decimal!r}.")
    if options.date_format and "%" not in options.date_format:
        raise UsageError(f"date_format looks like '%d/%m/%Y', not {options.date_format!r}.")
    return options
