"""The one reader and writer of tables. Importing it loads neither NumPy, pandas nor pyarrow."""

from phraselab.tables.reading import read_table
from phraselab.tables.table import Table
from phraselab.tables.writing import FORMATS, write_table

__all__ = ["FORMATS", "Table", "read_table", "write_table"]
