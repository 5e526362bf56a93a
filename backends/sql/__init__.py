"""One SQL generator, for the `duckdb` and `spark` back ends."""
