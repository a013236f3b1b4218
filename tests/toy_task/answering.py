OPTIONS = range(2, 4)
PICKS = (1,)


def arrange(count, known):
    return list(range(count))


def passes(choice, correct, details):
    return choice[0] == correct
