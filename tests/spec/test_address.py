import pytest

from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.spec import Spec
from truelift.spec.address import Address


@pytest.mark.parametrize(
    ("text", "public", "secret"),
    [
        ("trino://ana@localhost:8080/hive/prod", None, ""),
        ("postgres://ana:s3cret@[::1]/shop", "postgresql://ana@[::1]/shop", "s3cret"),
        ("postgresql+psycopg://ana:p@ss/w#r?d@localhost/shop", "postgresql://ana@localhost/shop", "p@ss/w#r?d"),
        ("snowflake://ana@acme/DB/PUBLIC?role=R&Token=a+b", "snowflake://ana@acme/DB/PUBLIC?role=R", "a+b"),
        ("shop.duckdb", "duckdb://shop.duckdb", ""),
    ],
)
def test_the_public_address_holds_all_but_the_secret(text, public, secret):
    address = Address.parse(text)
    assert address.public == (public or text) == Address.parse(address.public).public
    assert secret in address.secrets


@pytest.mark.parametrize(
    "text",
    [
        "mysql://ana:s3cret@localhost",
        "ana:s3cret@localhost",
        "trino://ana:s3cret",
        "postgresql://ana:2024?a=s3cret@localhost/shop",
        "trino://localhost?user=ana;password=s3cret",
        "trino://localhost?verify=true?password=s3cret",
        "duckdb://shop?token=s3cret",
    ],
)
def test_a_bad_address_is_not_repeated(text):
    document = {"id": "x", "exposures": {"table": "t", "variant": "arm"}, "control": "a", "warehouse": text}
    with pytest.raises(TrueliftError, match="write it like") as caught:
        validated(Spec, document, "s.yaml")
    assert "s3cret" not in str(caught.value)
