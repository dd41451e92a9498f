"""Reads the passes of an exported Unity shader, and preprocesses them as Unity does."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import hlsl_compiler as hlsl

URP = "Packages/com.unity.render-pipelines.universal"
# What Unity defines for a desktop's Direct3D 11.
PLATFORM = {
    "SHADER_API_D3D11": "1",
    "SHADER_API_DESKTOP": "1",
    "SHADER_TARGET": "35",
    "UNITY_COMPILER_HLSL": "1",
    "UNITY_LIGHT_PROBE_PROXY_VOLUME": "1",
}
# Unity's shorthands, less the variants that it never picks for a transparent object.
SHORTHANDS = {
    "multi_compile_fog": "_ FOG_LINEAR FOG_EXP FOG_EXP2",
    "multi_compile_particles": "_ SOFTPARTICLES_ON",
    "multi_compile_fwdadd": "POINT DIRECTIONAL SPOT POINT_COOKIE DIRECTIONAL_COOKIE",
    "multi_compile_shadowcaster": "SHADOWS_DEPTH SHADOWS_CUBE",
}
STAGES = {"vertex": "vs", "fragment": "ps"}


class Library(NamedTuple):
    folder: Path
    # None for the Built-in Render Pipeline.
    urp_version: tuple[int, ...] | None

    def plays(self, subshader: str) -> bool:
        requirement = re.search(r'PackageRequirements \{ "[\w.-]+": "\[?([\d.]+)(?:,([\d.]+)\))?" \}', subshader)
        if not requirement or not self.urp_version:
            return not requirement and not self.urp_version
        return version(requirement[1]) <= self.urp_version < version(requirement[2] or "999")


def version(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def library_in(folder: Path) -> Library:
    if (folder / "CGIncludes").is_dir():
        return Library(folder / "CGIncludes", None)
    return Library(folder, version(json.loads((folder / URP / "package.json").read_text())["version"]))


def keyword_sets(program: str, stage: str) -> list[list[str]]:
    sets = []
    for directive, words in re.findall(r"#pragma (multi_compile\w*)(.*)", program):
        if directive in SHORTHANDS:
            sets.append(SHORTHANDS[directive].split())
        elif directive in ["multi_compile", f"multi_compile_{stage}"]:
            sets.append(words.split())
        elif directive.removeprefix("multi_compile_") not in STAGES:
            sys.exit(f"unknown directive: {directive}")
    return sets


def passes(shader: Path, library: Library) -> dict[str, str]:
    """The HLSL of each pass by its name, in the SubShader that suits the library."""
    head, *subshaders = re.split(r"^    SubShader$", shader.read_text(), flags=re.MULTILINE)
    shared = re.findall(r"HLSLINCLUDE(.*?)ENDHLSL", head, re.DOTALL)[0]
    [subshader] = filter(library.plays, subshaders)
    subshader = re.sub(r'#include_with_pragmas "(.*)"', lambda line: (library.folder / line[1]).read_text(), subshader)
    programs = re.findall(r'Name "(\w+)".*?HLSLPROGRAM(.*?)ENDHLSL', subshader, re.DOTALL)
    return {name: shared + own for name, own in programs}


def variant_source(library: Library, program: str, stage: str, keywords: Sequence[str]) -> tuple[str, str]:
    """What the compiler gets, and its entry point."""
    declared = [keyword for listed in keyword_sets(program, stage) for keyword in listed if keyword != "_"]
    defines = {**PLATFORM, f"SHADER_STAGE_{stage.upper()}": "1", **{word: "1" for word in keywords if word != "_"}}
    defines["UNITY_VERSION"] = "60000000" if library.urp_version and library.urp_version >= (17,) else "202230"
    # Unity tells which keywords a pass declares, and lets `if` test them.
    defines |= {f"{keyword}_KEYWORD_DECLARED": "1" for keyword in declared}
    switched_off = "".join(f"static const bool {word} = false;\n" for word in declared if word not in keywords)
    source = hlsl.preprocess(switched_off + re.sub(r"#pragma .*", "", program), defines, [library.folder])
    return source, re.findall(rf"#pragma {stage} (\w+)", program)[0]
