"""What the user declares: tables, metrics and how to judge them."""

from truelift.spec.metrics import Metric
from truelift.spec.model import Period, Prior, Spec
from truelift.spec.tables import Exposures, Source, Spammers, Table, Units

__all__ = ["Exposures", "Metric", "Period", "Prior", "Source", "Spammers", "Spec", "Table", "Units"]
