"""Clean Up: takes one function apart in a short series of safe refactorings.

    clean_up = plan_clean_up(report, function, workspace, Grader(scorer))
    clean_up.steps, clean_up.before, clean_up.after, clean_up.obstacles, clean_up.files

1. `ranges` lists the parts of a function that could be helpers, with what each would cost a reader.
2. `choice` picks the set of them that is worth most, from estimates of the grade's measures (`loads`).
   The engine is asked about the chosen ones alone.
3. `search` carries the choice out on a `draft` of the project, keeps it if the real grade improves, and goes
   on with every function that is still hard to read.
4. `result` holds the outcome. Its `steps` can be carried out again, under other names.
"""
