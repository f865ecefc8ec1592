#!/usr/bin/env python3
"""Writes the crates that Sinew's binaries link, and their notices, into THIRD-PARTY.md. With --check it only compares."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MARKER = "<!-- packaging/licences.py writes the rest. -->\n"
DESKTOPS = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "x86_64-pc-windows-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]
PHONES = ["aarch64-linux-android", "x86_64-linux-android", "aarch64-apple-ios", "aarch64-apple-ios-sim"]
# Each binary holds at most what those after it do, and a crate is listed under the first that holds it.
BINARIES = {
    "all": (["-p", "sinew-ffi", "--no-default-features"], DESKTOPS + PHONES),
    "command, full library": (["-p", "sinew-ffi"], DESKTOPS),
    "command": (["-p", "sinew-cli"], DESKTOPS),
}
# The licences that the product may hold, the preferred first, with words that are in each one's text. Those with none
# need no notice: LICENSE-APACHE is shipped, and the others ask for nothing.
ALLOWED = {
    "MIT": "Permission is hereby granted, free of charge",
    "Apache-2.0": None,
    "Unlicense": None,
    "CC0-1.0": None,
    "0BSD": None,
    "ISC": "Permission to use, copy, modify, and/or distribute",
    "BSD-2-Clause": "Redistribution and use in source and binary forms",
    "BSD-3-Clause": "Redistribution and use in source and binary forms",
    "Zlib": "Permission is granted to anyone to use this software",
    "Unicode-3.0": "UNICODE LICENSE",
}
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
COPYRIGHT = re.compile(r"(Copyright\b(?! notice| and| license)|©).*")


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked() -> dict[tuple[str, str], str]:
    """The binaries that hold each crate, by its name and version. Macros and build scripts are in none."""
    found: dict[tuple[str, str], str] = {}
    for binaries, (selection, targets) in BINARIES.items():
        platforms = [f"--target={target}" for target in targets]
        tree = cargo("tree", *selection, *platforms, "--edges=normal,no-proc-macro", "--prefix=none")
        for name, version in re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE):
            found.setdefault((name, version), binaries)
    return found


def one_line(text: str) -> str:
    return " ".join(text.split())


def terms(name: str, offered: str, folder: Path) -> tuple[list[str], list[str]]:
    """The licences that a crate is used under, and the notices that those ask for."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and LICENCE_FILE.match(path.name))
    texts = {path: path.read_text(encoding="utf-8") for path in files}
    own = [text for path, text in texts.items() if path.parent == folder]
    # Code that it has taken from elsewhere, and what Apache's licence calls a notice.
    notices = [text for path, text in texts.items() if path.parent != folder or path.name.upper().startswith("NOTICE")]
    notices = [text for text in notices if "TERMS AND CONDITIONS FOR USE" not in text]
    chosen = []
    for required in offered.split(" AND "):
        choices = re.split(r" OR | ?/ ?", required.strip("()"))
        for licence, words in ALLOWED.items():
            matching = [text for text in own if words and words in one_line(text)]
            if licence in choices and (matching or not words):
                chosen.append(licence)
                notices += matching
                break
        else:
            sys.exit(f"{name} is under {offered}: that is not allowed in the product, or the crate lacks its text")
    return chosen, notices


def listing() -> str:
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    binaries, rows = linked(), []
    # By the words of a notice, less its copyright lines: that text, and each crate's own lines.
    texts: dict[str, str] = {}
    holders: dict[str, set[str]] = defaultdict(set)
    for package in sorted(packages, key=lambda package: (package["name"], package["version"])):
        name, version = package["name"], package["version"]
        if package["source"] is None or (name, version) not in binaries:
            continue
        chosen, notices = terms(name, package["license"] or "no licence", Path(package["manifest_path"]).parent)
        rows.append(f"| {name} {version} | {' AND '.join(chosen)} | {binaries[name, version]} |\n")
        for notice in notices:
            lines = [line.rstrip() for line in notice.splitlines()]
            copyrights = [line.strip() for line in lines if COPYRIGHT.fullmatch(line.strip())]
            text = re.sub(r"\n{3,}", "\n\n", "\n".join(line for line in lines if line.strip() not in copyrights))
            texts.setdefault(one_line(text), text.strip("\n"))
            holders[one_line(text)].update([f"{name}: {line}" for line in copyrights] or [name])
    blocks = ["\n```\n" + "\n".join(sorted(holders[key])) + f"\n\n{text}\n```\n" for key, text in texts.items()]
    return (
        "\n## Crates\n\nThese are for every platform together. Where a crate offers several licences, this is the one "
        "that it is used under.\n\n| Crate | Licence | In |\n|---|---|---|\n"
        + "".join(rows)
        + "\n## Their notices\n\nEach text follows the crates that it belongs to, and their copyright lines.\n"
        + "".join(blocks)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check, path = parser.parse_args().check, ROOT / "THIRD-PARTY.md"
    committed = path.read_text(encoding="utf-8")
    wanted = committed[: committed.index(MARKER)] + MARKER + listing()
    if not check:
        path.write_text(wanted, encoding="utf-8", newline="\n")
    elif committed != wanted:
        sys.exit("THIRD-PARTY.md is not in step with Cargo.lock: run packaging/licences.py")


if __name__ == "__main__":
    main()
