"""Makes new code look like the old. `style` reads a file's habits, and `placement` a declaration's extent."""
