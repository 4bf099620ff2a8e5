import pytest

from truelift.documents import MAX_BYTES, read_yaml
from truelift.errors import TrueliftError

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))
REFUSED = {
    "empty": ("# nothing\n", "is empty"),
    "a list": ("- a\n", "`key: value` pairs"),
    "a key twice": ("a: 1\nb: 2\n'a': 3\n", "line 3.*'a' appears twice"),
    "a key twice, inside": ("a: {b: 1, b: 2}\n", "'b' appears twice"),
    "tabs": ("a:\n\tb: 1\n", "line 2.*spaces, not tabs"),
    "a code fence": ("```yaml\na: 1\n```\n", "Remove the lines with ```"),
    "a no-break space": ("a:\xa01\nb: 2\n", "no-break"),
    "no space after the colon": ("a:1\nb: 2\n", "space after the colon"),
    "a glob": ("table: *.csv\n", "in quotes"),
    "a lone comma": ("decimal: ,\n", "in quotes"),
    "a colon in a value": ("description: Orders: all\n", "in quotes"),
    "a condition that opens with a quote": ("where: \"Page Name\" = 'cart'\n", "in quotes"),
    "a Windows path": ('table: "C:\\data\\t.csv"\n', "backslash"),
    "an open bracket": ("a: [1, 2\nb: 3\n", "flow sequence"),
    "two documents": ("a: 1\n---\nb: 2\n", "single document"),
    "a tag": ("a: !!bool maybe\n", "starts with !"),
    "a Python object": ("a: !!python/name:builtins.len\n", "starts with !"),
    "a control character": ("a: \x01\n", "special characters"),
    "an escaped NUL": ('a: "x\\0"\n', "escape"),
    "half a character": ('a: "\\ud800"\n', "escape"),
    "past Unicode": ('a: "\\UFFFFFFFF"\n', "not valid YAML"),
    "a list as a key": ("[a]: 1\n", "unhashable"),
    "an alias of itself": ("a: &a [*a]\n", "itself"),
    "aliases that multiply": (BOMB, "100,000 values"),
    "deep nesting": ("a: " + "[" * 5000, "30 levels"),
    "too large": ("#" * (MAX_BYTES + 1), "1,000,000 bytes"),
}


def loaded(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8", newline="")
    return read_yaml(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "word", ["007", "no", "Off", "1e3", "1.10", "0x1F", "12:30", "2026-03-01", ".inf", "None", "="]
)
def test_a_word_stays_text_as_key_and_value(tmp_path, word):
    assert loaded(tmp_path, f"{word}: {word}\n") == {word: word}


def test_empty_values_merges_and_windows_files(tmp_path):
    text = "\ufeff---\r\na: &a {x: ~, y: null, z: 'null'}\r\nb: {<<: *a, x: !!str 1}\r\nc:\r\n"
    shared = {"x": None, "y": None, "z": "null"}
    assert loaded(tmp_path, text) == {"a": shared, "b": shared | {"x": "1"}, "c": None}


@pytest.mark.parametrize(("text", "pattern"), REFUSED.values(), ids=REFUSED)
def test_names_the_cause_on_one_line(tmp_path, text, pattern):
    with pytest.raises(TrueliftError, match=pattern) as caught:
        loaded(tmp_path, text)
    assert "a.yaml" in str(caught.value) and "\n" not in str(caught.value)
