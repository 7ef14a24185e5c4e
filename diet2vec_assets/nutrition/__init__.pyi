from .chart import Chart as Chart
from .groups import foods_near as foods_near
from .groups import group_curves as group_curves
from .groups import nutrient_groups as nutrient_groups
from .planner import plan as plan
from .search import Impossible as Impossible
from .targets import Person as Person
from .targets import Targets as Targets
