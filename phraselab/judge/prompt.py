"""A trial in words for a language model, and reading its reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

TIE = "tie"
_ANSWER = re.compile(r"\banswer[*_ ]*:[*_\s]*(.*)", re.IGNORECASE)
_FILLERS = {"and", "then", "option", "response"}


@dataclass(frozen=True)
class Briefing:
    """What is the same in all of a study's trials."""

    instructions: str
    question: str
    places: tuple[str, ...] = ()  # what each pick stands for, if there are several
    on_a_scale: bool = False
    labels: tuple[str, ...] = ()  # of a scale: its two ends, or each point


@dataclass(frozen=True)
class Prompt:
    """One trial, with its options in the order shown."""

    briefing: Briefing
    source: str
    options: Sequence[str]
    context: str = ""
    ties: bool = False

    @property
    def names(self) -> list[str]:
        """What a reply calls each option: a scale's own points, and otherwise letters."""
        return list(self.options if self.briefing.on_a_scale else ascii_uppercase)[
            : len(self.options)
        ]

    @property
    def text(self) -> str:
        """The message to send."""
        texts = {"context": self.context, "text": self.source}
        blocks = [f"<{tag}>\n{text}\n</{tag}>" for tag, text in texts.items() if text]
        if not self.briefing.on_a_scale:
            named = zip(self.names, self.options, strict=True)
            blocks += [f"<option {name}>\n{text}\n</option {name}>" for name, text in named]
        parts = [self.briefing.instructions, *blocks, self.briefing.question, self.form]
        return "\n\n".join(filter(None, parts))

    @property
    def form(self) -> str:
        """How to answer. It gives no example, which a model would tend to copy."""
        names, briefing = self.names, self.briefing
        if briefing.on_a_scale:
            every = len(briefing.labels) == len(names)
            labelled = dict(zip(names if every else names[:: len(names) - 1], briefing.labels))  # noqa: B905
            points = [f"{n} ({labelled[n]})" if n in labelled else n for n in names]
            wanted = f"one of: {', '.join(points)}"
            if len(points) > 11:
                wanted = f"a whole number from {points[0]} to {points[-1]}"
            wanted += ". Leave out what is in brackets" * bool(labelled)
        elif briefing.places:
            places = ", then for ".join(f"“{place}”" for place in briefing.places)
            wanted = f"different options' letters, with commas between: for {places}"
        else:
            wanted = "the letter of your option"
        wanted += f", or the word {TIE} if they are about the same" * self.ties
        return f"End your reply with a line that has “Answer:” and then {wanted}."

    def read(self, reply: str) -> tuple[int, ...] | None:
        """The places of the picks among the options; empty for a tie, None if it is unreadable."""
        if "<think>" in (reply := reply.rpartition("</think>")[2]):  # cut off while reasoning
            return None
        line = (_ANSWER.findall(reply) or [reply])[-1]
        if self.briefing.on_a_scale:
            line = re.sub(r"(?<=\S) \(.*\)", "", line)  # a point's label
        words = re.findall(r"[^\s,;*_`\"'“”()\[\]]+", line.replace("−", "-").casefold())
        words = [word for each in words if (word := each.rstrip(".")) and word not in _FILLERS]
        if words == [TIE]:
            return () if self.ties else None
        names = [name.casefold() for name in self.names]
        if len(set(words)) == len(words) == (len(self.briefing.places) or 1):
            return tuple(map(names.index, words)) if set(words) <= set(names) else None
        return None
