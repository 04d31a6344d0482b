"""What renaming a C or C++ function outside any class must rule out, and where it is used."""

from __future__ import annotations

from functools import partial
from pathlib import PurePath

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.placement import declaration_start
from refactorscore.refactor.uses.members import is_parameter_name, whole_name
from refactorscore.refactor.uses.occurrences import certain_uses
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.scopes import scopes_around
from refactorscore.semantic.names.standard_names import C_FUNCTIONS, KEYWORDS
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import FunctionSymbol
from refactorscore.syntax.declarators import is_in_unnamed_namespace, split_name
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.tokens import spellings
from refactorscore.syntax.units import FunctionKind
from refactorscore.text.snapshot import Span

_OTHER_NAMES = ("field_identifier", "statement_identifier", "namespace_identifier")


class FreeFunction:
    owner_name = None

    def __init__(self, lookup: Lookup, workspace: Workspace, function: FunctionSymbol) -> None:
        self.name = function.name
        self._function = function
        self._workspace = workspace
        self._is_cpp = lookup.parsed.language is Language.CPP
        self._lookup = lookup
        self._namesakes = [each for each in workspace.index.functions(self.name) if each.symbol.owner is None]
        self._statics = {path for path, each in self._namesakes if "static" in each.modifiers}
        nodes = (
            each.node for each in lookup.parsed.functions if each.qualified_name == function.qualified_name
        )
        is_internal = workspace.path in self._statics or is_in_unnamed_namespace(next(nodes, None))
        own = PurePath(workspace.path).name
        self.is_confined = (
            is_internal
            and not is_header(workspace.path)
            and not any(own in each for _, file in workspace.index.files() for each in file.imports)
        )
        """Whether only its own file can use it."""
        self._is_internal = is_internal

    def check(self) -> None:
        name, function, index = self.name, self._function, self._workspace.index
        if function.kind is FunctionKind.MACRO or index.macros(name):
            raise RefusedError(f"`{name}` is also a macro")
        if name in C_FUNCTIONS and (self._is_cpp or not self._is_internal):
            raise RefusedError(f"`{name}` also belongs to the standard library")
        related = [each for each in self._namesakes if self._can_use(each.path)]
        defining = {path for path, each in related if each.has_body}
        if len(defining) != 1:
            raise RefusedError(f"`{name}` is defined in {len(defining) or 'no'} files of the workspace")
        if self._is_cpp:
            seen = [each.symbol for each in (*related, *self._lookup.functions(name))]
            if len({(each.qualified_name, each.parameter_types) for each in seen}) > 1:
                raise RefusedError(f"`{name}` has overloads or namesakes")
        if any(self._can_use(path) for path, _ in (*index.globals(name), *index.typedefs(name))):
            raise RefusedError(f"`{name}` also names a variable or a type")

    def check_name(self, name: str) -> None:
        if name in KEYWORDS[Language.CPP] and not self.is_confined:
            raise RefusedError(f"`{name}` is a keyword where C++ includes the header")

    def _can_use(self, path: str) -> bool:
        """A source file with a `static` function of the same name means its own."""
        if path == self._workspace.path:
            return True
        return not self.is_confined and (is_header(path) or path not in self._statics)

    def uses(self, parsed: ParsedFile, workspace: Workspace) -> list[Node]:
        name, path = self.name, workspace.path
        if not parsed.language.traits.has_free_functions:
            return []
        spans = spellings(name, parsed.lexed.skeleton)
        if not self._can_use(path):
            # A header's macro may call a function that each file using it has to define.
            defines = [each.span for each in parsed.directives if each.name == "define" and is_header(path)]
            spans = [span for span in spans if any(each.contains(span) for each in defines)]
        uses = []
        for node in certain_uses(parsed, workspace, name, spans, partial(self._is_meant, parsed, workspace)):
            self._check_not_exported(parsed, node)
            uses.append(node)
        return uses

    def _is_meant(self, parsed: ParsedFile, workspace: Workspace, node: Node) -> bool | None:
        whole = whole_name(node)
        is_tag = (
            whole.parent is not None
            and whole.parent.type.endswith("_specifier")
            and node.type != "identifier"
        )
        if node.type in _OTHER_NAMES or is_tag or is_parameter_name(node):
            return False
        if whole.type == "qualified_identifier":
            scope = split_name(whole)[0]
            if ("::" + self._function.qualified_name).endswith("::".join(("", *scope, self.name))):
                return True
            return False if scope[:1] == ("std",) or workspace.index.types("".join(scope[-1:])) else None
        scopes = scopes_around(parsed, node)
        variable = scopes.variable_of(node)
        if variable and parsed.function_at(node.start_byte) and variable.kind is not VariableKind.FUNCTION:
            return False
        types = CInference(parsed, scopes, workspace)
        if types.class_with_member(self.name, node.start_byte):
            return False
        around = types.lookup.classes_around(node.start_byte)
        return None if any(each is None or types.lookup.lineage(each)[1] for each in around) else True

    def _check_not_exported(self, parsed: ParsedFile, use: Node) -> None:
        """A macro or an attribute on a declaration usually publishes the name to other programs."""
        declaration = use.parent
        if self._is_internal or declaration is None or declaration.type != "function_declarator":
            return
        while declaration.parent is not None and declaration.type.endswith("declarator"):
            declaration = declaration.parent
        head = Span(declaration_start(parsed, declaration.start_byte), use.start_byte)
        code = parsed.lexed.skeleton[head.start : head.end]
        has_macro = any(each.kind is RepairKind.MACRO for each in parsed.repairs_in(head))
        if has_macro or b"__attribute" in code or b"__declspec" in code or self.name.startswith("Java_"):
            raise RefusedError(f"`{self.name}` seems to be exported to code outside the workspace")
