"""The generated tables of the manual.

Each public module of this package is one part of ``make figures``. It defines
``blocks() -> dict[str, str]``, which measures and returns Markdown by block name.
"""
