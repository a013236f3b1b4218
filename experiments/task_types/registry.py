from experiments.models import Task
from experiments.task_types.forced_choice import FORCED_CHOICE
from experiments.task_types.interface import TaskType
from experiments.task_types.rank_two import RANK_TWO

TASK_TYPES: dict[str, TaskType] = {Task.FORCED_CHOICE: FORCED_CHOICE, Task.RANK_TWO: RANK_TWO}
