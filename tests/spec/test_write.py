import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from truelift.spec.write import commented


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text(min_size=1) | st.text("01e.:-_xnoNO ~#", min_size=1, max_size=5))
def test_any_name_comes_back_as_that_text_and_never_escapes_a_comment(name):
    document = {"control": name, "metrics": {name: {"value": name}}, "segments": [name]}
    spare = {"split": {name: 1}, "metrics": {name + "x": {"value": name}}}
    assert yaml.safe_load(commented(document, spare)) == document
