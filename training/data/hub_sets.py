"""Read a split of a data set on the Hub, under the same limit as a file."""

import re
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.text import MEGABYTE

BATCH = 100  # rows


def read_hub_split(path: str, subset: str | None, names: str, limit: int) -> tuple[str, list[object]] | None:
    """The name and the rows of the first split whose name matches `names`."""
    import datasets

    try:
        builder = datasets.load_dataset_builder(path, subset)
        splits = list(map(str, builder.config.data_files or builder.info.splits or ()))
        if not (split := next((name for name in splits if re.fullmatch(names, name)), None)):
            return None
        over = GriceError(
            f"The {split} split of {path} is over the limit of {limit // MEGABYTE} MB. Save a part of it as a file."
        )
        if _is_over(builder, split, limit):
            raise over
        # All splits are unpacked and cached together, so it is streamed unless the card says that all are small.
        streaming = not builder.info.splits or any(
            _is_over(builder, other, limit) for other in splits if other != split
        )
        table, records, size = datasets.load_dataset(path, subset, split=split, streaming=streaming), [], 0
        for batch in table.with_format("arrow").iter(BATCH):
            if (size := size + batch.nbytes) > limit:  # its files are compressed
                raise over
            records += batch.to_pylist()
    except (OSError, ValueError, RuntimeError) as error:
        raise GriceError(f"{path} is no file or folder, and the Hub did not give it: {error}") from error
    for column, feature in (table.features or {}).items():
        for record in records if isinstance(feature, datasets.ClassLabel) else []:
            record[column] = feature.int2str(record[column]) if record[column] >= 0 else None
    return split, records


def _is_over(builder: Any, split: str, limit: int) -> bool:
    """By its card, or by the sizes of its files, neither of which needs a download."""
    import fsspec

    if getattr((builder.info.splits or {}).get(split), "num_bytes", 0) > limit:
        return True
    size = 0
    for url in (builder.config.data_files or {}).get(split, ()):
        system, path = fsspec.url_to_fs(url)
        if (size := size + system.size(path)) > limit:
            return True
    return False
