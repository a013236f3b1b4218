from experiments.registry import Task


class Toy(Task):
    name = "tests.toy_task"
    key = "toy"
    verbose_name = "True or false"
