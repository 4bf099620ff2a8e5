"""Hold two results against each other."""

import math

_OF_THE_RUN = {"sql", "versions", "spec", "spec_folder", "segment_columns"}


def differences(expected, actual, tolerance=1e-9):
    """Where two results differ, apart from how they were obtained. Snowflake spells names in upper case."""
    documents = [results.model_dump(mode="json", exclude=_OF_THE_RUN) for results in (expected, actual)]
    return list(_differences(*documents, "", tolerance))[:20]


def _differences(expected, actual, place, tolerance):
    if isinstance(expected, dict) and isinstance(actual, dict) and len(expected) == len(actual):
        for (key, ours), (other, theirs) in zip(expected.items(), actual.items(), strict=True):
            yield from _differences([key, ours], [other, theirs], f"{place}.{key}", tolerance)
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from _differences(*pair, f"{place}[{index}]", tolerance)
    elif not _agree(expected, actual, tolerance):
        yield f"{place}: {str(expected)[:300]} != {str(actual)[:300]}"


def _agree(expected, actual, tolerance):
    if isinstance(expected, str) and isinstance(actual, str):
        return expected == actual or (expected.lower() == actual.lower())
    if isinstance(expected, float) and isinstance(actual, float):
        return math.isclose(expected, actual, rel_tol=tolerance, abs_tol=tolerance / 1000)
    return expected == actual
