from support.checking import lenient_model, project, strict_model

__all__ = ["lenient_model", "project", "strict_model"]
