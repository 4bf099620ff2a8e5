"""The reconciliation as charts in Metabase."""

from truelift.reviewing.services.metabase.cards import is_set_up, publish

__all__ = ["is_set_up", "publish"]
