"""Gives MkDocs the manual where it lies in the repository, so that links work in the site and in plain files."""

import os
import re
from functools import partial
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")


def on_config(config: MkDocsConfig) -> None:
    """The navigation repeats the README's tables of pages."""
    manual = (ROOT / "README.md").read_text().split("\n## Manual\n")[1].split("\n## ")[0]
    config.nav = [{"Overview": "README.md"}]
    for section in manual.split("\n### ")[1:]:
        pages = re.findall(r"^\| \[(.+?)\]\((.+?)\)", section, re.MULTILINE)
        config.nav.append({section.splitlines()[0]: [{title: path} for title, path in pages]})
    config.nav.append({"API reference": [{"Python": "python.md"}, {"C and C++": "c/files.html"}]})


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Adds every page of docs/ and all that they link to. A source file becomes a page that shows it."""
    waiting = [ROOT / "README.md", *ROOT.glob("docs/*.md")]

    def site_link(page: Path, found: re.Match[str]) -> str:
        link = found[0]
        target = Path(os.path.normpath(page.parent / link))
        if target.is_dir():
            target, link = target / "README.md", f"{link.rstrip('/')}/README.md"
        if target.is_file():  # MkDocs reports the others.
            waiting.append(target)
        return link if target.suffix in (".md", ".png") else f"{link}.md"

    seen = set()
    while waiting:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        name = str(path.relative_to(ROOT))
        if path.suffix == ".png":
            files.append(File.generated(config, name, abs_src_path=str(path)))
        elif path.suffix == ".md":
            page = LINK.sub(partial(site_link, path), path.read_text())
            files.append(File.generated(config, name, content=page))
        else:
            listing = f"# {name}\n\n````{path.suffix[1:]}\n{path.read_text()}````\n"
            files.append(File.generated(config, f"{name}.md", content=listing))
    files.append(File.generated(config, "c/files.html", content=""))  # Doxygen writes it afterwards.
