"""The options with which a user says how a CSV file or a workbook is written."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from incdb.errors import UsageError
from incdb.messages import Mention, Message
from incdb.wording import alternatives


@dataclass(frozen=True)
class CsvOptions:
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    quote: str | None = None
    """Empty if the file has no quoting."""
    text_columns: tuple[str, ...] = ()
    """Columns, in lower case, that stay text even if they look like numbers or dates."""

    @property
    def quote_character(self) -> str:
        return '"' if self.quote is None else self.quote

    @property
    def is_epoch(self) -> bool:
        return self.date_format in ("epoch", "epoch_ms")

    def given(self) -> dict[str, str]:
        """The options that the user set."""
        return {option: value for option, value in vars(self).items() if isinstance(value, str)}


def checked(given: object) -> CsvOptions:
    """Validate the CSV options of a source, or those of its item info.

    Only `item_info_csv` is a dict that the user writes, so the errors about the dict name it.
    """
    if not isinstance(given, Mapping):
        raise UsageError(
            f"item_info_csv is a dict such as {{'decimal': ','}}, not {given!r}.",
            argument="item_info_csv",
            value=given,
        )
    known = [field.name for field in fields(CsvOptions) if field.default is None]
    for option, value in given.items():
        if option not in known:
            hint = alternatives(str(option), known)
            raise UsageError(
                f"item_info_csv has no option {option!r}.{hint}", argument="item_info_csv"
            )
        if value is not None and not (isinstance(value, str) and (value or option == "quote")):
            raise UsageError(
                Mention(option) + f" must be text, not {value!r}.", argument=option, value=value
            )
    options = CsvOptions(**given)
    if options.delimiter and (len(options.delimiter) > 1 or options.delimiter in '"\r\n'):
        raise _refusal("delimiter", "is one character such as ';',", options.delimiter)
    if options.quote not in (None, "", '"', "'") or options.delimiter == options.quote_character:
        raise _refusal("quote", 'is a quotation mark, or "" for none;', options.quote)
    if options.decimal not in (None, ".", ","):
        raise _refusal("decimal", "is '.' or ',',", options.decimal)
    if options.date_format and "%" not in options.date_format and not options.is_epoch:
        raise _refusal("date_format", "looks like '%d/%m/%Y',", options.date_format)
    return options


def _refusal(option: str, expected: str, value: object) -> UsageError:
    message = Message("{} {} not {!r}.", Mention(option), expected, value)
    return UsageError(message, argument=option, value=value)
