"""What running an expression can touch, to decide whether two of them may swap places."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node

from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.flow.class_loading import may_initialise_loudly
from refactorscore.semantic.names.classes import FoundType
from refactorscore.semantic.names.standard_names import JAVA_QUIET_TYPES
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.arithmetic import java_unboxed
from refactorscore.semantic.types.inference_c import CASTS
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.library_calls import JAVA_LANG
from refactorscore.symbols.declarations import VariableSymbol
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import CALLS, arguments_of, operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of

_LOADS = ("array_access", "subscript_expression", "field_expression", "field_access", "pointer_expression")
_OPERATORS = ("binary_expression", "unary_expression", "update_expression", "assignment_expression")
_UNDERSTOOD = (
    *(*_LOADS, *_OPERATORS, "parenthesized_expression", "comma_expression", "cast_expression"),
    *("conditional_expression", "ternary_expression", "instanceof_expression", "array_creation_expression"),
    *("alignof_expression", "offsetof_expression"),
)
"""Any other kind of expression may run any code, as a constructor does."""


@dataclass
class Effects:
    read: set[Variable] = field(default_factory=set)
    written: set[Variable] = field(default_factory=set)
    loads: bool = False
    """It reads something that other code can change."""
    stores: bool = False
    """It changes something that other code can see."""
    throws: bool = False

    def interferes_with(self, other: Effects) -> bool:
        return self._disturbs(other) or other._disturbs(self)

    def _disturbs(self, other: Effects) -> bool:
        return bool(
            self.written & (other.read | other.written)
            or (self.stores and (other.loads or other.stores))
            or (self.throws and (other.stores or other.written or other.throws))
        )


class EffectReader(ABC):
    _not_run: tuple[str, ...]
    """The kinds of node whose code does not run where it stands."""

    def __init__(self, body: AnalysedBody) -> None:
        self._body = body
        self._types = body.types

    def of(self, node: Node) -> Effects:
        effects = Effects()
        for access in self._body.accesses_in(span_of(node)):
            (effects.written if access.writes else effects.read).add(access.variable)
            if not self._is_private(access.variable):
                effects.loads = True
                effects.stores |= access.writes and not access.is_addressed
        pending = [node]
        while pending:
            pending += self._note(pending.pop(), effects)
        return effects

    def of_target(self, target: Node) -> list[Effects]:
        """The left side of `=` is only located before the right side runs, and stored to afterwards."""
        if target.type == "identifier":
            return []
        if target.type not in _LOADS or self._is_overloaded(target):
            return [self.of(target)]
        return [
            self.of(each) for each in target.named_children if each != target.child_by_field_name("field")
        ]

    def is_function_name(self, callee: Node) -> bool:
        """As opposed to a pointer, which is read."""
        is_name = callee.type in ("identifier", "qualified_identifier", "template_function")
        return is_name and self._body.scopes.variable_of(callee) is None and self._types.of(callee) is None

    def _note(self, node: Node, effects: Effects) -> list[Node]:
        """Adds what `node` itself does, and returns the parts of it that run."""
        kind = node.type
        if kind in self._not_run:
            return []
        if kind in ("identifier", "qualified_identifier"):
            self._note_name(node, effects)
            return []
        if kind in CALLS:
            return self._note_call(node, effects)
        if (kind.endswith("_expression") and kind not in _UNDERSTOOD) or self._is_overloaded(node):
            self._note_anything(effects)
        if kind in ("assignment_expression", "update_expression"):
            target = self._body.scopes.variable_of(node.named_children[0])
            effects.stores |= target is None or not self._is_private(target)
        return self._note_operation(node, effects)

    def _note_anything(self, effects: Effects) -> None:
        effects.loads = effects.stores = True
        effects.throws = self._body.language.traits.has_exceptions

    def _note_call(self, call: Node, effects: Effects) -> list[Node]:
        callee = call.child_by_field_name("function")
        if callee and (callee.type == "primitive_type" or text_of(callee).startswith(CASTS)):
            return arguments_of(call)
        known = self._types.library_call(call)
        effects.loads = True
        effects.stores |= known is None or not known.only_reads
        effects.throws |= self._body.language.traits.has_exceptions
        return [each for each in call.named_children if each != call.child_by_field_name("name")]

    @abstractmethod
    def _is_private(self, variable: Variable) -> bool:
        """Whether only code that spells the variable's name can reach it."""

    @abstractmethod
    def _is_overloaded(self, node: Node) -> bool:
        """Whether an operator may run the user's code: an overload in C++, `toString` in Java."""

    @abstractmethod
    def _note_name(self, node: Node, effects: Effects) -> None: ...

    @abstractmethod
    def _note_operation(self, node: Node, effects: Effects) -> list[Node]: ...


class _JavaEffects(EffectReader):
    _not_run = ("lambda_expression",)

    def __init__(self, body: AnalysedBody) -> None:
        super().__init__(body)
        assert isinstance(body.types, JavaInference)
        self._java = body.types

    def _is_private(self, variable: Variable) -> bool:
        return True

    def _note_name(self, node: Node, effects: Effects) -> None:
        name, type, variable = text_of(node), self._java.of(node), self._body.scopes.variable_of(node)
        effects.throws |= bool(type and not type.layers and java_unboxed(type.base) != type.base)
        found = None if variable else self._java.visible_field(name, node.start_byte)
        is_fixed = "final" in found[1].modifiers if found else name[0].isupper()
        effects.loads |= not is_fixed and not (variable and variable in self._body.bit)
        if found:
            self._note_static_field(found, node, effects)
        elif not variable and self._is_imported(name) and not self._java.names_class(node):
            self._note_anything(effects)

    def _is_imported(self, name: str) -> bool:
        """Whether a static import from outside the JDK may supply the name."""
        static = (each for each in self._java.lookup.own.imports if each.startswith("static "))
        return any(
            each.endswith((".*", f".{name}")) for each in static if not each.startswith("static java.")
        )

    def _note_static_field(
        self, found: tuple[FoundType, VariableSymbol], use: Node, effects: Effects
    ) -> None:
        """The first use of a class's static field runs that class's initialisers."""
        owner, declared = found
        effects.loads |= declared.modifiers.isdisjoint(("final", "enumerator"))
        if not declared.modifiers.isdisjoint(("static", "enumerator")):
            self._note_class(owner, use, effects)

    def _note_class(self, used: FoundType | None, use: Node, effects: Effects) -> None:
        if used and may_initialise_loudly(self._body.workspace, self._java.lookup, used, use.start_byte):
            self._note_anything(effects)

    def _is_in_jdk(self, name: str) -> bool:
        imports = self._java.lookup.own.imports
        is_imported = any(each.startswith("java.") and each.endswith(f".{name}") for each in imports)
        return is_imported or name in JAVA_LANG or name in JAVA_QUIET_TYPES

    def _note_operation(self, node: Node, effects: Effects) -> list[Node]:
        kind = node.type
        if kind == "field_access":
            target = node.children[0]
            is_static = self._java.names_class(target)
            name = text_of(node.children[-1])
            is_fixed = name.isupper() or text_of(node) in ("System.out", "System.err")
            effects.loads |= not (is_static and is_fixed)
            effects.throws |= not is_static and target.type != "this"
            owner = self._java.class_of(self._java.receiver(target))
            if found := self._java.field_of(owner, name) if owner else None:
                self._note_static_field(found, node, effects)
            elif is_static and not self._is_in_jdk(text_of(target)) and not self._java.names_class(node):
                self._note_anything(effects)
            return [] if is_static else [target]
        if node.parent and node.parent.type == "object_creation_expression" and "type" in kind:
            # `new` initialises the class before its arguments run.
            self._note_class(self._java.class_of(self._java.cast(node.parent)), node, effects)
        effects.loads |= kind == "array_access"
        effects.throws |= kind in ("array_access", "array_creation_expression")
        if kind == "cast_expression":
            type = self._types.of_part(node, "value")
            effects.throws |= type is None or not type.is_arithmetic
        if operator_of(node) in ("/", "%", "/=", "%="):
            effects.throws |= not text_of(node.children[-1])[0].isdigit() or text_of(node.children[-1]) == "0"
        return node.named_children

    def _is_overloaded(self, node: Node) -> bool:
        if node.type not in _OPERATORS or operator_of(node) not in ("+", "+="):
            return False
        types = map(self._types.of, node.named_children)
        return any(
            each is None or not (each.base == "String" or java_unboxed(each.base).islower()) for each in types
        )


class _CEffects(EffectReader):
    _not_run = ("sizeof_expression", "type_descriptor")

    def _is_private(self, variable: Variable) -> bool:
        body, type = self._body, self._body.c.type_of(variable)
        if variable not in body.bit or lasts(variable) or not type or type.is_reference or type.is_volatile:
            return False
        return not any(access.is_addressed for access in body.accesses_of[variable])

    def _note_name(self, node: Node, effects: Effects) -> None:
        name = text_of(node)
        if variable := self._body.scopes.variable_of(node):
            effects.loads |= variable not in self._body.bit
        elif macro := self._body.macros.effects(name):
            effects.loads |= not macro.is_constant
            effects.stores |= not macro.is_constant
        elif not name.isupper() or self._types.lookup.globals(name):
            type = self._types.of(node)
            effects.loads |= type is None or not type.is_const or type.is_volatile
            effects.stores |= type is not None and type.is_volatile

    def _note_operation(self, node: Node, effects: Effects) -> list[Node]:
        effects.loads |= node.type in _LOADS and operator_of(node) not in ("&", ".")
        return node.named_children

    def _is_overloaded(self, node: Node) -> bool:
        if self._body.language is Language.CPP and self._may_construct(node):
            return True
        if self._body.language is Language.C or node.type not in (*_OPERATORS, *_LOADS, "init_declarator"):
            return False
        if node.type == "field_expression" and operator_of(node) == ".":
            return False
        if node.type in _LOADS:
            return (
                operator_of(node) != "&"
                and self._types.of(node) is None
                and not self._is_built_in(node.named_children[0 if node.type != "pointer_expression" else -1])
            )
        if node.type == "init_declarator":
            return not self._is_built_in(node.children[0])
        return not all(map(self._is_built_in, node.named_children))

    def _may_construct(self, node: Node) -> bool:
        """A declaration may take a lock, however little it shows: `Lock hold;`."""
        if node.type == "cast_expression":
            type = self._types.cast(node)
            return type is None or not self._types.is_scalar(type)
        variables = self._body.declared_in(span_of(node)) if node.type == "declaration" else []
        is_plain = all(self._body.c.is_scalar(each) for each in variables)
        return node.type == "user_defined_literal" or (
            node.type == "declaration" and not (variables and is_plain)
        )

    def of(self, node: Node) -> Effects:
        effects, parent = super().of(node), node.parent or node
        is_declarator = parent.type == "declaration" and node in parent.children_by_field_name("declarator")
        if is_declarator and self._body.language is Language.CPP and self._may_construct(parent):
            self._note_anything(effects)
        return effects

    def _is_built_in(self, operand: Node) -> bool:
        if operand.type in ("null", "number_literal") or text_of(operand).isupper():
            return True
        type = self._types.of(operand)
        return type is not None and bool(self._types.is_scalar(type.decayed()))


EFFECT_READERS: dict[Language, Callable[[AnalysedBody], EffectReader]] = {
    Language.C: _CEffects,
    Language.CPP: _CEffects,
    Language.JAVA: _JavaEffects,
}
