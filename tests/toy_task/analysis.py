import pandas as pd

from modeling.task_interface import TaskTable


def inputs(study, answers):
    return (table(answers).rows,)


def analyse(run, inputs, previous):
    agreed = inputs[0]["agreed"]
    return {"judgments": len(agreed), "models": [], "messages": [], "agreed": int(agreed.sum())}


def tabulator(study):
    return table


def table(answers):
    rows = pd.DataFrame({"agreed": [int(choice == (0,)) for choice in answers["choice"]]})
    meanings = {"agreed": "1 if they called it true"}
    return TaskTable(rows.set_axis(answers.index), meanings, "agreed ~ (1|annotator)", "binomial")
