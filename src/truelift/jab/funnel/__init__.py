"""The funnel: cheap ways to find where a pipeline may be wrong, before any stone is thrown."""
