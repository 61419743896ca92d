"""The answers to the code exercises, a module per chapter. Reading them spoils the exercises.

Each public function is one exercise. It takes whatever the chapter hands to ``grade``, and
returns a ``Value``, a ``Function`` or a ``Condition`` from ``tasks.py``.
"""
