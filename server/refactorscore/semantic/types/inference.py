"""Local type inference, from the file and the workspace index."""

from __future__ import annotations

from refactorscore.semantic.names.scopes import Scopes
from refactorscore.semantic.types.inference_base import Inference
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile

_INFERENCES: dict[Language, type[CInference | JavaInference]] = {
    Language.C: CInference,
    Language.CPP: CInference,
    Language.JAVA: JavaInference,
}


def infer_types(parsed: ParsedFile, scopes: Scopes, workspace: Workspace) -> Inference:
    """Nothing is looked up until it is asked for."""
    return _INFERENCES[parsed.language](parsed, scopes, workspace)
