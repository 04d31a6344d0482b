"""The status classes of LevelDB, RocksDB, Abseil, Arrow and their like, which serve as error codes."""

from __future__ import annotations

import re

from refactorscore.semantic.types.inference_base import Inference
from refactorscore.semantic.types.written import Type

STATUS_READERS = re.compile(r"ok|code|subcode|message|ToString|Is[A-Z]\w*")
"""The methods that neither change a status nor hand out a pointer into it."""
_ERRORS = (
    "Aborted|AlreadyExists|Busy|Cancelled|Corruption|Expired|FailedPrecondition|IOError|Incomplete|Internal"
    "|Invalid|InvalidArgument|NoSpace|NotFound|NotImplemented|NotSupported|OutOfRange|PathNotFound"
    "|PermissionDenied|TimedOut|TryAgain|Unavailable|Unimplemented"
)
_ERROR = re.compile(rf"(?:\w+::)*\w*Status::(?:{_ERRORS})|absl::(?:{_ERRORS})Error")


def success_of(types: Inference, type: Type) -> str | None:
    """The expression for success, if the type is a status class."""
    if type.layers or not type.base.endswith("Status") or type.is_java:
        return None
    if type.base == "absl::Status":
        return "absl::OkStatus()"
    # Projects often declare the class ahead in many places, and under a namespace that a macro names.
    found = [each.symbol for each in types.lookup.types(type.base.rpartition("::")[2])]
    methods = {method.name for each in found for method in each.methods}
    inherits = any(base.endswith("Status") for each in found for base in each.bases)
    return (
        f"{type.base}::OK()"
        if len(found) == 1 and "OK" in methods and ("ok" in methods or inherits)
        else None
    )


def makes_error(callee: str) -> bool:
    return _ERROR.fullmatch(callee) is not None
