"""Compares an export's prefab, material and mesh with Unity's serialized types, and with assets that Unity wrote.

Needs PyPI's UnityPy, which lists the fields of each version of Unity, and PyYAML.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from UnityPy.helpers import Tpk
from UnityPy.helpers.UnityVersion import UnityVersion

VERSIONS = ["2022.3.10f1", "2022.3.62f1", "6000.0.59f2", "6000.2.6f2"]
SUFFIXES = [".prefab", ".mat", ".asset"]
INTEGERS = {"int", "unsigned int", "UInt8", "UInt16", "SInt16", "SInt64", "UInt64"}
# A list of bytes is written as one run of hex digits, and so is a list of whole numbers.
HEX = re.compile(r"(?:[0-9a-f]{2})*")
# Types whose text is not that of their fields.
SHORT_FORMS = {"ColorRGBA": [{"r", "g", "b", "a"}], "PPtr": [{"fileID"}, {"fileID", "guid", "type"}]}


def objects(file: Path) -> Iterator[tuple[int, str, Any]]:
    """Each one's class id, class name and fields. All scalars stay text."""
    parts = re.split(r"^--- !u!(\d+) &.*\n", file.read_text(errors="replace"), flags=re.MULTILINE)
    for class_id, text in zip(parts[1::2], parts[2::2], strict=True):
        if int(class_id) in [1, 4, 21, 43, 198, 199]:
            [(name, fields)] = yaml.load(text, yaml.CBaseLoader).items()
            yield int(class_id), name, fields


def paths_in(value: Any, path: str) -> Iterator[str]:
    """A material's own properties all count as `_`."""
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from paths_in(inner, f"{path}/{'_' if key.startswith('_') else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from paths_in(inner, path)


def faults_in(value: Any, node: Any, path: str, unlisted: set[str]) -> Iterator[str]:
    """Fields that the type lacks go into `unlisted`: it leaves out what only the editor keeps."""
    kind, children = node.m_Type.split("<")[0], {child.m_Name: child for child in node.m_Children}
    if kind in SHORT_FORMS:
        fits = isinstance(value, dict) and set(value) in SHORT_FORMS[kind]
    elif kind in INTEGERS | {"bool", "float", "string", "TypelessData"}:
        # Typeless data is written as its length, and then under a key of its own.
        patterns = {"bool": "[01]", "float": r"-?\d+(\.\d+)?", "string": ".*"}
        fits = isinstance(value, str) and bool(re.fullmatch(patterns.get(kind, r"-?\d+"), value))
    elif "Array" in children:
        item = children["Array"].m_Children[1]
        fits = bool(HEX.fullmatch(value)) if item.m_Type in INTEGERS else isinstance(value, list) or value == {}
        for inner in value if isinstance(value, list) else []:
            if item.m_Type == "pair":
                yield from faults_in(next(iter(inner.values())), item.m_Children[1], f"{path}/_", unlisted)
            else:
                yield from faults_in(inner, item, path, unlisted)
    else:
        fits = isinstance(value, dict)
        for key, inner in value.items() if fits else []:
            if key in children:
                yield from faults_in(inner, children[key], f"{path}/{key}", unlisted)
            elif key != "serializedVersion":
                unlisted.update(paths_in(inner, f"{path}/{key}"))
        # Unity upgrades what an earlier version wrote.
        if fits and int(value.get("serializedVersion", 1)) != node.m_Version:
            is_newer = int(value.get("serializedVersion", 1)) > node.m_Version
            yield f"{path} has {'a later' if is_newer else 'an earlier'} serializedVersion than {node.m_Version}"
    if not fits:
        yield f"{path} is no {node.m_Type}: {value!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="a folder that sixway has exported into")
    parser.add_argument("real", type=Path, nargs="+", help="prefabs, materials and meshes that Unity 2022.3 has saved")
    arguments = parser.parse_args()

    ours = [found for file in arguments.export.iterdir() if file.suffix in SUFFIXES for found in objects(file)]
    if len(ours) < 6:
        sys.exit(f"{arguments.export} lacks a prefab, a material or a mesh")
    own_paths = {path for _, name, fields in ours for path in paths_in(fields, name)}
    real_paths = {
        path for file in arguments.real for _, name, fields in objects(file) for path in paths_in(fields, name)
    }
    faults = [f"no real asset has {path}" for path in sorted(own_paths - real_paths)]
    print(f"{len(own_paths)} fields, {len(own_paths & real_paths)} of them in the real assets")

    for version in VERSIONS:
        unlisted: set[str] = set()
        for class_id, name, fields in ours:
            node = Tpk.get_typetree_node(class_id, UnityVersion.from_str(version))
            for fault in faults_in(fields, node, name, unlisted):
                if "an earlier" in fault and not version.startswith("2022"):
                    print(f"{version} will upgrade it: {fault}")
                else:
                    faults.append(f"{version}: {fault}")
        print(f"{version}: {len(own_paths - unlisted)} fields have their type. The others are the editor's own")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
