"""Refactorings that keep behaviour. Where that cannot be shown, they refuse and say why.

    offer = catalog.plan(parsed, EXTRACT_VARIABLE, selection, workspace)  # an Action, or a Refusal
    files = offer.edits("area")  # checks the name, builds the edits and checks that they parse

Each refactoring has a file, or a folder with an `offer.py`, which declares an `action.RefactoringKind`.
`catalog` lists them and finds those that fit a selection or a finding, and `reference` writes their page.
They learn what the code means from `semantic`, and share `uses` (where a name occurs), `naming` (what to
call new code), `layout` (how to lay it out) and `edit_checks` (the last check on every edit).
"""
