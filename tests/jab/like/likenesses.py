"""From real files to a miniature's, with no pipeline."""

import pandas as pd

from truelift.jab.like.build import spec_of
from truelift.jab.like.real.portrait import portray
from truelift.jab.steps.by_hand import simulate


def saved(folder, frames):
    files = {name: folder / f"real_{name}.csv" for name in frames}
    for name, frame in frames.items():
        frame.to_csv(files[name], index=False)
    return files


def imitated(files, outcome, size=1, **options):
    """The spec's text, and the miniature's file or files."""
    files = files if isinstance(files, dict) else {"input": files}
    spec = next(iter(files.values())).with_name("spec.yaml")
    spec.write_text(spec_of(portray(files, outcome, options), lambda design, jobs: []), encoding="utf-8")
    return spec.read_text(encoding="utf-8"), simulate(spec, spec.with_name("miniature"), size=size, seed=None)["data"]


def frames_like(folder, frames, outcome, size=1):
    _, files = imitated(saved(folder, frames), outcome, size)
    return {name: pd.read_csv(file) for name, file in files.items()} if len(frames) > 1 else pd.read_csv(files)
