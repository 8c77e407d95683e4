"""Parquet files."""

import io

import pandas as pd

from mrp_data.files.limits import check_limit, check_shape
from mrp_data.files.table import Table, distinct_names


def read_parquet(name: str, content: bytes) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_limit(name, sum(group.total_byte_size for group in groups) / 1e6, "megabytes unpacked")
    stored = [column for column in file.schema_arrow.names if column != "__index_level_0__"]
    names = dict(zip(distinct_names(stored), stored, strict=True))

    def read(columns: list[str]) -> pd.DataFrame:
        wanted = [names[column] for column in columns]
        frame = file.read(wanted).select(wanted).to_pandas(ignore_metadata=True)
        return frame.set_axis(columns, axis=1)

    return Table.from_reader(read, list(names), name)
