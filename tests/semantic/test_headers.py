import json
import os
from pathlib import Path

import pytest

from refactorscore.api.files import SavedFile
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.types.inference import infer_types
from refactorscore.symbols.headers.included import included_headers

LIBRARY = """
#include "detail/keys.h"
#ifdef KIT_QUIET
#define kit_trace(...) ((void)0)
#else
#define kit_trace(...) kit_log(__VA_ARGS__) /* no newline */
#endif
extern long kit_count(const kit_key key) KIT_PURE __nonnull ((1));
extern int kit_errors;
"""
SOURCE = '#include "own.h"\nlong use(kit_key key) { return kit_count(key); }\n'


@pytest.fixture
def folders(tmp_path):
    """A project, and a library beside it."""
    for name, text in {
        "my kit/kit.h": LIBRARY,
        "my kit/detail/keys.h": '#include "../kit.h"\ntypedef unsigned char kit_key[8];\n',
        "app/refactorscore.toml": "",
        "app/src/own.h": "#include <kit.h>\n#include <vector>\n#include <stddef.h>\n",
        "app/src/use.c": SOURCE,
        "app/build/.keep": "",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "app", tmp_path / "my kit"


def headers_of(path):
    workspace = SavedFile(path).workspace
    return included_headers(workspace.index, workspace.path)


def describe_build(app, place="compile_commands.json", **entry):
    (app / place).write_text(json.dumps([{"directory": str(app / "build"), "file": "../src/use.c", **entry}]))


@pytest.mark.parametrize("source", ["use.c", "own.h"])
@pytest.mark.parametrize(
    "entry",
    [
        {"command": 'cc "-I../../my kit" -c ../src/use.c'},
        {"arguments": ["cc", "-isystem", "../../my kit"], "place": "build/compile_commands.json"},
    ],
)
def test_the_builds_folders_are_searched(folders, entry, source):
    app, _ = folders
    describe_build(app, **entry)
    headers = headers_of(app / "src" / source)
    assert [each.symbol.body for each in headers.macros("kit_trace")] == ["((void)0)", "kit_log(__VA_ARGS__)"]
    assert [each.symbol.type for each in headers.typedefs("kit_key")] == ["unsigned char [8]"]
    assert [each.symbol.return_type for each in headers.functions("kit_count")] == ["long"]
    assert headers.declares("kit_errors")
    assert not headers.declares("kit_log")
    assert headers.missing == ()


def test_types_come_from_the_environments_folders(folders, monkeypatch):
    app, kit = folders
    monkeypatch.setenv("CPATH", str(kit))
    file = SavedFile(app / "src/use.c")
    [function] = file.parsed.functions
    types = infer_types(file.parsed, scopes_of(file.parsed, function.node), file.workspace)
    [call] = file.parsed.nodes(function.body, ("call_expression",))
    assert str(types.of(call)) == "long"
    assert str(types.of_variable(types.scopes.variables[0])) == "unsigned char *"


@pytest.mark.parametrize(
    "database", ["", "{", "[1]", '[{"directory": "/", "file": "a.c", "command": "\\""}]']
)
def test_a_broken_database_leaves_the_header_missing(folders, database):
    app, _ = folders
    (app / "compile_commands.json").write_text(database)
    assert headers_of(app / "src/use.c").missing == ("kit.h",)


def test_nothing_that_the_repository_names_is_run_or_waited_for(folders):
    app, kit = folders
    compiler = app / "cc"
    compiler.write_text(f"#!/bin/sh\ntouch '{app}/ran'\n")
    compiler.chmod(0o755)
    os.mkfifo(kit / "pipe.h")
    describe_build(app, command=f"{compiler} $({compiler}) @{compiler} -include pipe.h '-I{kit}'")
    headers = headers_of(app / "src/use.c")
    assert headers.macros("kit_trace")
    assert headers.missing == ("pipe.h",)
    assert not Path(app / "ran").exists()
