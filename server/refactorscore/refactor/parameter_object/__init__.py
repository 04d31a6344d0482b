"""Introduce Parameter Object. `offer` declares it and finds every use of the function, as Rename Method does.

`group` chooses and checks the parameters, `declaration` writes the new type, and `calls` wraps the arguments.
"""
