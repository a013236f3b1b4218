from modeling.presentation import ResultTable, Section


def sections(analysis):
    counts = [str(analysis["agreed"]), str(analysis["judgments"])]
    return [Section("agreed", "Called true", table=ResultTable(["True", "Answers"], [counts], 0))]


def effects(analysis):
    return []
