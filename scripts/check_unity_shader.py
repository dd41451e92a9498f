"""Compiles the variants of an exported Unity shader with FXC, against Unity's own shader libraries.

Each LIBRARY is a folder that holds either `Packages/com.unity.render-pipelines.{core,universal,universal-config}`, or
the `CGIncludes` of Unity's built-in shaders. See hlsl_compiler.py for what else is needed.
"""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import hlsl_compiler as hlsl
from shaderlab import STAGES, Library, keyword_sets, library_in, passes, variant_source

# Settings of the project, which no pragma lists. Each is tried with the first and the last variant.
PROJECT_SETTINGS = ["UNITY_COLORSPACE_GAMMA", "STEREO_INSTANCING_ON", "UNITY_HALF_PRECISION_FRAGMENT_SHADER_REGISTERS"]


def pairwise(variants: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Few variants, among which any two keywords that can meet do."""
    pairs = {variant: set(itertools.combinations_with_replacement(enumerate(variant), 2)) for variant in variants}
    missing = set().union(*pairs.values())
    while missing:
        best = max(variants, key=lambda variant: len(pairs[variant] & missing))
        missing -= pairs[best]
        yield best


def check_stage(compile_one: hlsl.Compile, library: Library, program: str, stage: str, every: bool) -> tuple[int, int]:
    """How many variants were compiled, and how many of them failed or drew a warning that Unity's own code does not."""
    variants = list(itertools.product(*keyword_sets(program, stage)))
    ends = dict.fromkeys([variants[0], variants[-1]])
    with_settings = [(*end, setting) for end in ends for setting in PROJECT_SETTINGS]
    optimised = dict.fromkeys([*ends, *pairwise(variants), *with_settings])
    chosen = dict.fromkeys([*optimised, *(variants if every else [])])

    faults = 0
    for variant in chosen:
        source, entry = variant_source(library, program, stage, variant)
        flags = hlsl.BACKWARDS_COMPATIBILITY | (0 if variant in optimised else hlsl.SKIP_OPTIMISATION)
        report = compile_one(source, f"{STAGES[stage]}_5_0", entry, flags)
        lines = source.splitlines()
        for number, message in set(re.findall(r"\((\d+),[\d-]+\): (.*)", report.text)):
            # Unity always optimises. Without that, FXC warns of every function that returns early.
            if message.startswith("error") or (variant in optimised and lines[int(number) - 1].strip() in program):
                print(f"  {' '.join(variant)}: {message}\n    {lines[int(number) - 1].strip()}")
                report = report._replace(failed=True)
        faults += report.failed
    return len(chosen), faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dll", type=Path, help="Microsoft's d3dcompiler_47.dll")
    parser.add_argument("shader", type=Path, help="an exported STEM.shader")
    parser.add_argument("libraries", type=Path, nargs="+", metavar="LIBRARY")
    parser.add_argument(
        "--every", action="store_true", help="beyond each pair of keywords, all other variants, unoptimised"
    )
    arguments = parser.parse_args()

    all_faults = 0
    with hlsl.compiler(arguments.dll) as compile_one:
        for library in map(library_in, arguments.libraries):
            for name, program in passes(arguments.shader, library).items():
                for stage in STAGES:
                    count, faults = check_stage(compile_one, library, program, stage, arguments.every)
                    print(f"{library.folder} {name} {stage}: {count} variants, {faults} faulty", flush=True)
                    all_faults += faults
    sys.exit(1 if all_faults else 0)


if __name__ == "__main__":
    main()
