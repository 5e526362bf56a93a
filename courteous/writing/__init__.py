"""Results as whole documents: JSON, CSV, xlsx and Parquet. A large table that Arrow holds is written by Arrow."""
