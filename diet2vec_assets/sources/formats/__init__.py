"""One module a format. Each looks at a sheet's columns and, if they are its own, describes them.

`recognise(sheet, given)` returns the sheet's sources, or None if the sheet is not in that format.
An empty list claims a sheet that another one draws on, or that an export has no use for.
Whatever no format claims is in the plain layout.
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
    timed_logs,
)
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source

Recogniser = Callable[[Sheet, Given], list[Source] | None]

DIARIES: list[Recogniser] = [
    module.recognise for module in (nhanes, asa24, lose_it, cronometer, myfitnesspal, timed_logs)
]
FOOD_TABLES: list[Recogniser] = [
    module.recognise for module in (fooddata_central, fndds, open_food_facts)
]
