"""What a researcher can tell us about a file that could be read in more than one way."""

from dataclasses import dataclass

from phraselab.errors import InputError

DAY_FIRST = {"auto": None, "month-first": False, "day-first": True}
LONGEST_NAME = 100
TIME_UNITS = {"ms": "Milliseconds", "s": "Seconds"}
PEOPLE = {
    "new": "New people, whatever their ids",
    "same": "The same people, in a later report: add only what is new",
    "retested": "The same people, answering again: add every row",
}


def model_name(text: str) -> str:
    """A language model's name as it is stored."""
    name = " ".join(text.split())
    if len(name) > LONGEST_NAME or not name.isprintable() or (text and not name):
        raise InputError(f"A model's name is 1 to {LONGEST_NAME} printable characters.")
    return name


@dataclass(frozen=True)
class Options:
    """The same on the page, in the API and in the command. Empty means “ask if it matters”."""

    codes: str = ""  # such as "f=left, j=right"
    dates: str = "auto"
    time_unit: str = ""
    people: str = ""
    replace: int | None = None  # the number of the import that this file corrects
    model: str = ""  # the name of the language model whose answers these are, if not people's

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", model_name(self.model))

    def meanings(self, allowed: tuple[str, ...]) -> dict[str, str]:
        """The meaning of each of the `codes`, by its lower case."""
        meanings: dict[str, str] = {}
        for entry in filter(str.strip, self.codes.split(",")):
            code, _, meaning = (part.strip().casefold() for part in entry.rpartition("="))
            if not code or meaning not in allowed or meanings.setdefault(code, meaning) != meaning:
                raise Unclear(
                    f"Write each code once, as CODE=MEANING, where the meaning is one of: "
                    f"{', '.join(allowed)}. “{entry.strip()}” does not fit.",
                    codes=f"1={allowed[0]}",
                )
        return meanings


class Unclear(InputError):
    """A question that only the researcher can answer.

    Each keyword is one of the `Options` that would settle it, with an example of its value. A page
    shows `question` beside those fields; the message names them as a command takes them.
    """

    def __init__(self, question: str, **settled_by: object) -> None:
        self.question, self.options = question, list(settled_by)
        flags = [f"--{name.replace('_', '-')} {value}" for name, value in settled_by.items()]
        fields = [f"`{name}`: {value}" for name, value in settled_by.items()]
        self.for_api = f"{question} Say so with {' or '.join(fields)}."
        super().__init__(f"{question} Say so with {' or '.join(flags)}.")
