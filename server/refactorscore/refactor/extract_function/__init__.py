"""Extract Function: data flow, the new function's interface, its place and name, and the best ranges."""
