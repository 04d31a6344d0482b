"""Follows control and data through one function. `body.analysed_body` puts the parts together.

`graph` is the control flow graph, with liveness. `sites` places each name in it. `accesses` and `accesses_c`
say whether a mention reads a variable, writes it or takes its address. `hazards` finds the code that the
graph cannot describe, which is mostly the preprocessor's.
"""
