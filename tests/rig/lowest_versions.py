"""Prints, as constraints for pip, the lowest version that pyproject.toml allows of each package."""

import re
import sys
import tomllib
from pathlib import Path

_BOUNDED = re.compile(r"(?P<name>[\w.-]+)(\[.*\])?\s*(>=|~=|==)\s*(?P<version>[\w.]+)")


def lowest_versions(project):
    extras = project["optional-dependencies"].values()
    for requirement in [*project["dependencies"], *(each for extra in extras for each in extra)]:
        if bounded := _BOUNDED.match(requirement):
            yield f"{bounded['name']}=={bounded['version']}"
        elif not requirement.startswith(f"{project['name']}["):
            sys.exit(f"pyproject.toml: begin {requirement} with a lowest version, after >=")


if __name__ == "__main__":
    text = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    print(*lowest_versions(tomllib.loads(text)["project"]), sep="\n")
