"""The one reader and writer of tables. Only Parquet and large files load NumPy and pyarrow."""

from phraselab.tables.reading import read_table
from phraselab.tables.table import Table
from phraselab.tables.writing import FORMATS, write_table

__all__ = ["FORMATS", "Table", "read_table", "write_table"]
