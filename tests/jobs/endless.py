"""Work that only a limit ends."""


def spin():
    yield "begun"
    while True:
        pass
