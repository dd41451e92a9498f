"""Builds sixway for this system, and packs it with its manual and all licences into target/dist.

python3 scripts/release.py
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 100


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments], cwd=ROOT, encoding="utf-8")


def notices(package: dict[str, Any]) -> list[str]:
    """The texts under which a crate is passed on."""
    folder = Path(package["manifest_path"]).parent
    files = [file for file in folder.rglob("*") if NOTICE_NAME.search(file.name) and file.suffix != ".rs"]
    files += folder.glob("fonts/*.txt")
    files = sorted({file for file in files if file.is_file() and "tests" not in file.relative_to(folder).parts})
    texts = [file.read_text(encoding="utf-8", errors="replace").strip() for file in files]
    if any(file.parent == folder for file in files):
        return texts
    # It was published without the text of the licence that it names.
    if "Apache-2.0" in package["license"]:
        return [*texts, "Used under the Apache License 2.0. See LICENSE-APACHE."]
    if package["license"] == "MIT":
        terms = (ROOT / "LICENSE-MIT").read_text(encoding="utf-8")
        holders = ", ".join(package["authors"]) or f"the authors of {package['name']}"
        return [*texts, f"Copyright (c) {holders}\n\n{terms[terms.index('Permission') :].strip()}"]
    if package["license"] == "BSL-1.0":
        return [*texts, "Used under the Boost Software License 1.0, which asks for no notice in a compiled program."]
    sys.exit(f"{package['name']} has no licence file for {package['license']}. Add that case to {Path(__file__).name}")


def dependency_licences(packages: list[dict[str, Any]]) -> str:
    """Each text once, under the crates that it covers: those that are linked into the program on this system."""
    tree = cargo("tree", "--locked", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    covered: dict[str, list[str]] = defaultdict(list)
    for package in packages:
        if (package["name"], f"v{package['version']}") in linked:
            for text in dict.fromkeys(notices(package)):
                covered[text].append(f"{package['name']} {package['version']} ({package['license']})")
    head = "sixway holds Rust's standard library (MIT OR Apache-2.0) and the crates below.\n"
    return head + "".join("\n".join(["", RULE, *crates, RULE, text, ""]) for text, crates in covered.items())


def main() -> None:
    cargo("build", "--release", "--locked")
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], cwd=ROOT, encoding="utf-8").strip()
    metadata = json.loads(cargo("metadata", "--locked", "--format-version", "1", "--filter-platform", host))
    version = next(package["version"] for package in metadata["packages"] if package["name"] == "sixway")
    target, name = Path(metadata["target_directory"]), f"sixway-{version}-{host}"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, name)
        shutil.copytree(ROOT / "docs", folder / "docs")
        files = [target / "release" / ("sixway.exe" if "windows" in host else "sixway")]
        files += [ROOT / page for page in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"]]
        if "linux" in host:
            files += [ROOT / "assets/desktop/sixway.desktop", ROOT / "assets/icons/sixway.png"]
        for file in files:
            shutil.copy(file, folder)
        shutil.copytree(ROOT / "assets/fonts", folder / "licences", ignore=shutil.ignore_patterns("*.ttf"))
        (folder / "licences/dependencies.txt").write_text(dependency_licences(metadata["packages"]), encoding="utf-8")
        print(
            shutil.make_archive(str(target / "dist" / name), "zip" if "windows" in host else "gztar", temporary, name)
        )


if __name__ == "__main__":
    main()
