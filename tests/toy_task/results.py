from modeling.presentation import Section, Table


def sections(analysis):
    counts = [str(analysis["agreed"]), str(analysis["judgments"])]
    return [Section("agreed", "Called true", table=Table(["True", "Answers"], [counts], 0))]


def effects(analysis):
    return []
