"""Peer review of a write-up: one bundle of evidence, and three reviewers."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _AlsoTheFunction(ModuleType):
    """Once imported, this package takes the name `truelift.review`, which is also the public function's."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return import_module("truelift.workflows.review").review(*arguments, **options)


sys.modules[__name__].__class__ = _AlsoTheFunction
