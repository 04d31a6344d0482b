"""Labels from git history.

`miner` walks one repository, and `labels` reads each diff. `defects` mines bug fixes for one experiment.
"""
