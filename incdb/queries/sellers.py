"""The bestsellers with which `recommend` pads a short list of suggestions."""

from dataclasses import dataclass

from incdb.engine.sql import Sql, Statement, sql
from incdb.mining.question import Question
from incdb.storage.dictionary import Dictionary


@dataclass(frozen=True)
class Sellers:
    items: Sql
    """Each `item` that is in a basket, with its count `n` and its segment's `by_value`."""
    question: Question | None = None
    info: Sql | None = None

    @property
    def constraints(self) -> list[tuple[Question, Sql | None]]:
        """The question if it has a `where`, with the item info that `where` was evaluated on."""
        question = self.question
        return [(question, self.info)] if question and (question.where or "").strip() else []

    @staticmethod
    def counted(dictionary: Dictionary, counts: Sql) -> Statement:
        """The `items`, given their `counts` (id, n). Without `by`, each one's `by_value` is 0."""
        value = dictionary.value_of("segment") if dictionary.segments else 0
        return sql("queries/sellers", items=dictionary.items, counts=counts, by_value=value)
