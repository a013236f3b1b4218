CITATIONS = []


def describe_design(study):
    return "People judged whether statements were true."


def describe_analysis(study, analysis):
    return "We counted their verdicts."
