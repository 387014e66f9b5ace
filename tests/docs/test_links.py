import os
import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


def pages_under(top):
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "." and name != "build"]
        if "pyvenv.cfg" in files:
            folders.clear()
        yield from (Path(folder, name) for name in files if name.endswith(".md"))


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    seen = Counter()
    for opening, heading in zip(blocks(page), blocks(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            anchor = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def broken_links(page):
    for part in (part for block in blocks(page) for part in block.children or ()):
        link = part.attrs.get("href") or part.attrs.get("src")
        if link and not (url := urlsplit(link)).scheme:
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            has_anchor = target.suffix == ".md" and target.exists()
            known = anchors(target) if has_anchor else ()
            if not target.exists() or (url.fragment and unquote(url.fragment) not in known):
                yield link


def test_every_relative_link_and_anchor_resolves():
    pages = list(pages_under(ROOT))
    assert ROOT / "docs" / "rules.md" in pages
    assert [f"{page}: {link}" for page in pages for link in broken_links(page)] == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `[a.B]` isn't\n# Two\n# Two\n"
        "[1](#ab-isnt) [2](page.md#two-1) [3](https://example.com/none.md) `[4](code.md)`\n\n"
        "| a |\n|---|\n| [5](none.md) ![6](none.png) [7](#two-2) |\n"
    )
    assert list(broken_links(page)) == ["none.md", "none.png", "#two-2"]
