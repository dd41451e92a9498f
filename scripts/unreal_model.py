"""A stand-in for Unreal's `unreal` module, made from its stub. It refuses each name that the stub does not list.

It keeps assets in a folder and records material graphs. It is a model, and shows nothing of what Unreal draws.
"""

import re
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar

# The Python types that an editor property of each kind takes.
PLAIN_TYPES: dict[str, type] = {"bool": bool, "float": float, "str": str, "Name": str}
# The text of each class and function by its name, and of the imports under no name.
Stub = dict[str, str]


def read_stub(file: Path) -> Stub:
    imports, *parts = re.split(r"^(?=(?:class|def) \w+\()", file.read_text(encoding="utf-8-sig"), flags=re.MULTILINE)
    return {"": imports} | {re.findall(r"\w+", text[:200])[1]: text for text in parts}


class Described(type):
    """A class of the stub. Its constants and class methods are looked up there."""

    text: str

    def __getattr__(cls, name: str) -> Any:
        texts = "".join(vars(base).get("text", "") for base in cls.__mro__)
        if re.search(rf"^    {name}: {cls.__name__} =", texts, re.MULTILINE):
            return cls.__dict__.get("constants", {}).setdefault(name, cls(name))
        if f"    def {name}(" not in texts:
            raise AttributeError(f"unreal.{cls.__name__} has no {name}")
        return getattr(Instance.editor, name, lambda *_: None)


class Instance(metaclass=Described):
    editor: ClassVar["Editor"]

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments
        self.path = ""
        self.properties: dict[str, Any] = {}
        self.tags: dict[str, str] = {}
        # Of a material: its nodes. Of a node or a material: what is connected to each input, with its output's name.
        self.nodes: list[Instance] = []
        self.sources: dict[Any, tuple[Instance, str]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(type(self), name)

    @classmethod
    def static_class(cls) -> type:
        return cls

    @classmethod
    def cast(cls, value: object) -> object:
        if not isinstance(value, cls):
            raise TypeError(f"{value} is no {cls.__name__}")
        return value

    def get_name(self) -> str:
        return self.path.rsplit("/", 1)[-1]

    def get_path_name(self) -> str:
        return self.path

    def property_type(self, name: str) -> str:
        listed = re.search(rf"- ``{name}`` \((.*?)\):", type(self).text)
        if not listed:
            raise AttributeError(f"unreal.{type(self).__name__} has no editor property {name}")
        return listed[1]

    def get_editor_property(self, name: str) -> object:
        self.property_type(name)
        return self.properties.get(name)

    def set_editor_property(self, name: str, value: object) -> None:
        kind = self.property_type(name)
        expected = list if kind.startswith("Array") else PLAIN_TYPES.get(kind) or getattr(self.editor.module, kind)
        if not isinstance(value, expected):
            raise TypeError(f"{type(self).__name__}.{name} takes {kind}, and not {value!r}")
        self.properties[name] = value

    def set_editor_properties(self, properties: dict[str, object]) -> None:
        for name, value in properties.items():
            self.set_editor_property(name, value)


class Editor:
    """The calls whose effects the script relies on. Any other that the stub has does nothing."""

    def __init__(self, stub: Stub, content: Path) -> None:
        self.texts = stub
        self.content = content
        self.assets: dict[str, Instance] = {}
        self.log: list[str] = []
        self.module = ModuleType("unreal")
        vars(self.module).update(__getattr__=self.described, log=self.log.append, log_warning=self.log.append)
        vars(self.module).update(get_editor_subsystem=lambda kind: kind())
        vars(self.module).update(Name=str, Array=SimpleNamespace(cast=lambda _, items: items))
        Instance.editor = self

    def described(self, name: str) -> type:
        if name not in self.texts:
            raise AttributeError(f"unreal has no {name}")
        parent = re.findall(r"\((\w+)", self.texts[name])[0]
        base = getattr(self.module, parent) if parent in self.texts else Instance
        setattr(self.module, name, Described(name, (base,), {"text": self.texts[name], "constants": {}}))
        return getattr(self.module, name)  # type: ignore[no-any-return]

    def get_asset_tools(self) -> Any:
        return self.module.AssetTools()

    def create_static_mesh_description(self, _: Instance) -> Any:
        return self.module.StaticMeshDescription()

    def create_asset(self, name: str, folder: str, kind: type[Instance], _: Instance | None) -> Instance:
        asset = self.assets[f"{folder}/{name}"] = kind()
        asset.path = f"{folder}/{name}"
        return asset

    def import_asset_tasks(self, tasks: list[Instance]) -> None:
        for task in (task for task in tasks if Path(task.properties["filename"]).is_file()):
            folder, name = task.properties["destination_path"], task.properties["destination_name"]
            if not self.does_asset_exist(f"{folder}/{name}"):
                self.create_asset(name, folder, self.module.Texture2D, None)
            task.properties["imported_object_paths"] = [f"{folder}/{name}"]

    def does_asset_exist(self, path: str) -> bool:
        return path in self.assets

    def does_directory_exist(self, folder: str) -> bool:
        return any(path.startswith(f"{folder}/") for path in self.assets)

    def load_asset(self, path: str) -> Instance:
        return self.assets[path]

    def create_unique_asset_name(self, path: str, suffix: str) -> tuple[str, str]:
        return path + suffix, path.rsplit("/", 1)[1] + suffix

    def duplicate_asset(self, source: str, target: str) -> Instance:
        folder, name = target.rsplit("/", 1)
        return self.create_asset(name, folder, type(self.assets[source]), None)

    def get_system_path(self, asset: Instance) -> str:
        return str(self.content / asset.path.replace("/", "-"))

    def save_loaded_asset(self, asset: Instance, _: bool) -> bool:
        Path(self.get_system_path(asset)).write_text(repr((asset.properties, asset.nodes)))
        return True

    def get_metadata_tag(self, asset: Instance, tag: str) -> str:
        return asset.tags.get(tag, "")

    def set_metadata_tag(self, asset: Instance, tag: str, value: str) -> None:
        asset.tags[tag] = value

    def get_num_material_expressions(self, material: Instance) -> int:
        return len(material.nodes)

    def delete_all_material_expressions(self, material: Instance) -> None:
        # As Unreal's does, it passes over every second one.
        del material.nodes[::2]

    def create_material_expression(self, material: Instance, kind: type[Instance]) -> Instance:
        material.nodes.append(kind())
        return material.nodes[-1]

    def connect_material_expressions(self, source: Instance, output: str, target: Instance, name: str) -> bool:
        target.sources[name] = (source, output)
        return "inputs" not in target.properties or name in input_names(target)

    def connect_material_property(self, source: Instance, output: str, target: Instance) -> bool:
        [material] = (asset for asset in self.assets.values() if source in asset.nodes)
        material.sources[target.arguments[0]] = (source, output)
        return True


def input_names(custom_node: Instance) -> list[str]:
    return [pin.properties["input_name"] for pin in custom_node.properties["inputs"]]
