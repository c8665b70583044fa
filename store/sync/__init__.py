"""Shares one history between machines, through immutable Parquet files in a folder or a bucket."""
