"""Every option, declared once with its type, default and help.

The library takes these dataclasses as its arguments, and the command builds its flags from them.
Each class is a section of `--help`, titled by its docstring. Nothing here loads NumPy, so that the
help is quick.
"""
