"""Imports point down the list in docs/development.md, with no circle."""

import ast
import importlib.util
import sys
from graphlib import TopologicalSorter

from memaid.cli.package import ROOT

LAYERS = [
    ["gui", "cli", "api"],
    ["report", "phones"],
    ["learning"],
    ["collection"],
    ["scheduler.planning"],
    ["scheduler.model"],
    ["scheduler.simulation"],
    ["scheduler.evaluation"],
    ["scheduler.intervals"],
    ["scheduler.networks"],
    ["scheduler.history"],
    ["scheduler", "bundled_numpy"],
]
GUI_GROUPS = [
    ["gui.startup"],
    ["gui.hooks"],
    ["gui.menus"],
    ["gui.reviewer", "gui.browser", "gui.settings", "gui.plan", "gui.report", "gui.pages"],
    ["gui.profile"],
    ["gui.shared"],
]
LIBRARIES = {"scheduler": {"numpy"}, "api": {"numpy"}}
LIBRARIES |= dict.fromkeys(
    ["collection", "learning", "phones", "report"], frozenset(["numpy", "anki"])
)
NOT_IN_ANKI = {"collection.unpacking": {"zstandard"}}


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


def imports_of(path):
    package = f"memaid.{module_name(path)}".rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def place_of(module, order):
    return next(
        (depth, part)
        for depth, parts in enumerate(order)
        for part in parts
        if f"{module}.".startswith(f"{part}.")
    )


TOPS = {part.split(".")[0] for parts in LAYERS for part in parts}
FILES = [path for top in TOPS for path in (*ROOT.glob(f"{top}.py"), *ROOT.glob(f"{top}/**/*.py"))]
IMPORTS = {module_name(path): set(imports_of(path)) for path in FILES}
OWN = {
    module: {name.removeprefix("memaid.") for name in names} & set(IMPORTS)
    for module, names in IMPORTS.items()
}


def upward(imports, order):
    places = (
        (module, name, place_of(module, order), place_of(name, order)) for module, name in imports
    )
    return [
        (module, name)
        for module, name, ours, theirs in places
        if theirs != ours and theirs[0] <= ours[0]
    ]


def test_imports_point_down():
    imports = [(module, name) for module, names in OWN.items() for name in names]
    assert ("learning.trainer", "scheduler.model") in imports
    assert upward(imports, LAYERS) == []


def test_imports_point_down_within_the_gui():
    gui = {module for module in OWN if module.startswith("gui.")}
    imports = [(module, name) for module in gui for name in OWN[module] & gui]
    assert ("gui.hooks", "gui.profile.session") in imports
    assert upward(imports, GUI_GROUPS) == []


def test_there_is_no_circle_of_imports():
    assert len(list(TopologicalSorter(OWN).static_order())) == len(FILES)


def test_each_layer_uses_only_its_own_libraries():
    for module, names in IMPORTS.items():
        if (allowed := LIBRARIES.get(module.split(".")[0])) is not None:
            used = {name.split(".")[0] for name in names} - sys.stdlib_module_names - {"memaid"}
            assert used <= allowed | NOT_IN_ANKI.get(module, set()), module


def test_the_addon_reaches_no_library_that_anki_lacks():
    reached = {module for module in OWN if module.startswith("gui.")}
    while more := set().union(*(OWN[module] for module in reached)) - reached:
        reached |= more
    assert "collection.review_log" in reached
    assert reached.isdisjoint(NOT_IN_ANKI)


def test_no_line_of_the_source_packs_several_assignments():
    packed = [
        f"{module_name(path)}:{node.lineno}"
        for path in (*FILES, *ROOT.glob("tools/**/*.py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Assign)
        and isinstance(node.targets[0], ast.Tuple)
        and isinstance(node.value, ast.Tuple)
    ]
    assert packed == []
