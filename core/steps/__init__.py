"""The catalog of steps. Each public module here lists its entries in `ENTRIES`, and `catalog` collects them."""
