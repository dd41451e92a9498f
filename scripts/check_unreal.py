"""Checks an exported Unreal script without Unreal: its types, its run against a model of the API, and its HLSL.

Needs mypy, and the `unreal.py` that the editor writes in developer mode, or PyPI's unreal-stub. See hlsl_compiler.py for the rest.
"""

import argparse
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import hlsl_compiler as hlsl
from unreal_model import Editor, Instance, Stub, read_stub
from unreal_nodes import as_shader, custom_nodes

CONFIGURATIONS = [{"FEATURE_LEVEL": "4"}, {"FEATURE_LEVEL": "4", "HAS_SKY_MACRO": "1"}, {"FEATURE_LEVEL": "2"}]


def check_types(script: Path, stub: Stub, folder: Path) -> None:
    """The whole stub is 25 MB, and not all of it is valid Python. So mypy gets the part that the script can reach."""
    names = set(re.findall(r"unreal\.(\w+)", script.read_text())) & stub.keys()
    calls = set(re.findall(r"\.(\w+)\(", script.read_text()))
    while True:
        lines = [line for name in names for line in re.findall(r"^ *(?:class|def) (\w+)(.*)", stub[name], re.MULTILINE)]
        reached = {word for name, rest in lines if name in names | calls for word in re.findall(r"\w+", rest)}
        if reached & stub.keys() <= names:
            break
        names |= reached & stub.keys()
    reachable = "".join(text for name, text in stub.items() if name in names)
    (folder / "unreal.pyi").write_text(f"# mypy: ignore-errors\n{stub['']}{reachable}")
    shutil.copy(script, folder / "exported.py")
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "exported.py"], cwd=folder, check=True)


def run(script: Path, editor: Editor) -> Instance:
    """Runs it as a user would, and gives the material."""
    sys.modules["unreal"] = editor.module
    runpy.run_path(str(script), run_name="__main__")
    print(editor.log[-1])
    first, nodes = set(editor.assets), {path: len(asset.nodes) for path, asset in editor.assets.items()}
    [material] = (asset for asset in editor.assets.values() if asset.nodes)

    runpy.run_path(str(script), run_name="__main__")
    assert {path: len(asset.nodes) for path, asset in editor.assets.items()} == nodes, "a second run must add nothing"
    material.set_editor_property("two_sided", False)
    runpy.run_path(str(script), run_name="__main__")
    assert set(editor.assets) - first == {f"{material.path}_kept"}, "an edited material must be kept"
    material.tags.clear()
    own_nodes = list(material.nodes)
    runpy.run_path(str(script), run_name="__main__")
    assert material.nodes == own_nodes and len(editor.assets) == 2 * len(first) + 1, "another's assets must stay"
    return material


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fxc", type=Path, help="d3dcompiler_47.dll")
    parser.add_argument("dxc", type=Path, help="dxcompiler.dll")
    parser.add_argument("stub", type=Path, help="unreal.py")
    parser.add_argument("scripts", type=Path, nargs="+", metavar="SCRIPT", help="an exported STEM.unreal.py")
    arguments = parser.parse_args()

    stub = read_stub(arguments.stub)
    with (
        tempfile.TemporaryDirectory() as folder,
        hlsl.compiler(arguments.fxc) as fxc,
        hlsl.compiler(arguments.dxc) as dxc,
    ):
        for script in arguments.scripts:
            check_types(script, stub, Path(folder))
            material = run(script, Editor(stub, Path(folder)))
            for node, stage in zip(custom_nodes(material), ["vs", "ps"], strict=True):
                for compile_one, profile in [(fxc, f"{stage}_5_0"), (dxc, f"{stage}_6_6")]:
                    for defines in CONFIGURATIONS:
                        report = compile_one(hlsl.preprocess(as_shader(node), defines), profile, "main", 0)
                        if report.failed or report.text:
                            sys.exit(f"{script}, {profile}, {defines}:\n{report.text}")
                    print(f"{node.properties['description']} compiles as {profile}")


if __name__ == "__main__":
    main()
