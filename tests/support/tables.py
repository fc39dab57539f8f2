"""Parquet and Arrow files, as pyarrow writes them."""

import io

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def parquet(columns, **options):
    return written(lambda file: pyarrow.parquet.write_table(pa.table(columns), file, **options))


def feather(columns):
    return written(lambda file: pyarrow.feather.write_feather(pa.table(columns), file))
