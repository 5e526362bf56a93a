"""Results as whole documents: JSON, CSV and Parquet. A large table that Arrow holds is written by Arrow."""
