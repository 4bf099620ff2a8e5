"""The crash-test report. Its charts are plain HTML and SVG, which keeps the page small enough to commit."""
