"""The tables of benchmarks. To add one, define a `Table` in a module here and list it below."""

from benchmarks.suites import (
    constraints,
    costs,
    memory,
    mining,
    page,
    planner,
    quest_refresh,
    questions,
    refresh,
    related,
    sequences,
    shapes,
    spark,
    startup,
    sweep,
)

_DEFAULT = (mining.MINING, refresh.REFRESH, costs.COSTS, memory.MEMORY)
_OTHERS = (
    sweep.SWEEP,
    sweep.SWEEP_CLI,
    mining.SCALING,
    constraints.CONSTRAINTS,
    quest_refresh.QUEST_REFRESH,
    shapes.SHAPES,
    planner.PLANNER,
    questions.QUESTIONS,
    related.RELATED,
    sequences.SEQUENCES,
    page.PAGE,
    startup.STARTUP,
    spark.SPARK,
)
DEFAULT = [table.name for table in _DEFAULT]
TABLES = {table.name: table for table in (*_DEFAULT, *_OTHERS)}
