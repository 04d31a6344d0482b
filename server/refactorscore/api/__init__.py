"""The facade: all that a front end asks for. It takes and gives plain data, and prints nothing.

`checks` grades a project, and `reviews` says what a change did to it:

    with open_checker() as checker:
        graded = check([Path("src")], checker, fail_under="C")
        change = review([Path()], checker, "origin/main")

`refactorings` lists what can be done at a place, and applies one:

    file = SavedFile(Path("src/main.c"))
    offers = list_refactorings(file.parsed, selection, file.workspace, file.report)
    apply(propose(file.parsed, offers[0].plan, file.workspace))

An editor passes its own parse, report and workspace, which know the unsaved text, and applies the edits
itself. `focus` reviews such text. Bad input raises UsageError, and an unsafe refactoring RefusedError.
The modules are imported one by one, so that a cached `check` never loads the refactoring engine.
"""
