"""Exact aggregates of all rows: small results that the charts are drawn from."""
