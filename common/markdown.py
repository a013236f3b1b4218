"""Markdown as HTML in which nothing can run, and which loads nothing from elsewhere."""

from functools import lru_cache

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# No images: one from elsewhere would tell a third party who takes part.
_PROSE = MarkdownIt("js-default").disable("image")
_STIMULUS = MarkdownIt("js-default", {"breaks": True}).disable(
    ["image", "link", "autolink", "reference"]
)


@lru_cache(maxsize=256)
def prose_html(markdown: str) -> SafeString:
    """A researcher's own words, such as instructions. Links open in a new tab."""
    links = {"a": {"target": "_blank"}}
    return mark_safe(nh3.clean(_PROSE.render(markdown), set_tag_attribute_values=links))


@lru_cache(maxsize=4096)
def stimulus_html(markdown: str) -> str:
    """A text to be judged. Its line breaks stay, and its links are shown as they were typed."""
    return nh3.clean(_STIMULUS.render(markdown))
