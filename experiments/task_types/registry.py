from experiments.design.interface import TaskType
from experiments.models import Task
from tasks.forced_choice.design import FORCED_CHOICE
from tasks.rank_two.design import RANK_TWO

TASK_TYPES: dict[str, TaskType] = {Task.FORCED_CHOICE: FORCED_CHOICE, Task.RANK_TWO: RANK_TWO}
