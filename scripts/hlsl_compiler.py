"""Microsoft's HLSL compilers, under Wine.

Needs Debian's wine, wine64, gcc and gcc-mingw-w64-x86-64-win32, and the compiler's library: FXC's
d3dcompiler_47.dll, of Windows 10 or later, or DXC's dxcompiler.dll.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

# FXC's flags, and the one for DXC.
SKIP_OPTIMISATION = 1 << 2
BACKWARDS_COMPATIBILITY = 1 << 12
SPIRV = 1


class Report(NamedTuple):
    failed: bool
    text: str
    code: bytes


# Of the preprocessed source, the profile, the entry point and the flags.
Compile = Callable[[str, str, str, int], Report]


def preprocess(source: str, defines: Mapping[str, str], folders: Sequence[Path] = ()) -> str:
    """Unity and Unreal both use a preprocessor of their own, and not the compiler's."""
    options = [f"-D{name}={value}" for name, value in defines.items()] + [f"-I{folder}" for folder in folders]
    command = ["cpp", "-undef", "-nostdinc", "-P", "-ftrack-macro-expansion=0", *options]
    result = subprocess.run(command, input=source, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise RuntimeError(result.stderr)
    return result.stdout


@contextmanager
def compiler(dll: Path) -> Iterator[Compile]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "compile.exe")
        subprocess.run(["x86_64-w64-mingw32-gcc", Path(__file__).with_suffix(".c"), "-o", program], check=True)
        shutil.copy(dll, Path(folder, "compiler.dll"))
        environment = {"WINEDEBUG": "-all", **os.environ}
        with subprocess.Popen(
            ["wine", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        ) as wine:

            def compile_one(source: str, profile: str, entry: str, flags: int) -> Report:
                assert wine.stdin and wine.stdout
                text = source.encode()
                wine.stdin.write(f"{profile} {entry} {flags} {len(text)}\n".encode() + text)
                wine.stdin.flush()
                failed, length, code_length = map(int, wine.stdout.readline().split())
                report = wine.stdout.read(length).decode(errors="replace")
                return Report(bool(failed), report, wine.stdout.read(code_length))

            yield compile_one
