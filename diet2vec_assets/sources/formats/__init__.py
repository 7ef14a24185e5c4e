"""One module a format. Each looks at a sheet's columns and, if they are its own, describes them.

`recognise(sheet, given)` returns the sheet's sources, or None if the sheet is not in that format.
An empty list claims a sheet that another one draws on, or that an export has no use for.
"""

from collections.abc import Callable

from diet2vec_assets.sources.formats import (
    asa24,
    cronometer,
    fndds,
    fooddata_central,
    lose_it,
    myfitnesspal,
    nhanes,
    open_food_facts,
    plain,
    timed_logs,
)
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source

# The plain layout takes almost anything, so it comes last.
FORMATS: list[Callable[[Sheet, Given], list[Source] | None]] = [
    module.recognise
    for module in (
        nhanes,
        asa24,
        lose_it,
        cronometer,
        myfitnesspal,
        timed_logs,
        fooddata_central,
        fndds,
        open_food_facts,
        plain,
    )
]
