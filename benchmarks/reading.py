"""What reading costs: a million rows in each format, and small files that unpack to far more.

    python benchmarks/reading.py [--rows N] [--folder DIR] [NAME...]

Each file is opened in a process of its own. The exit code is 1 if a bomb is not refused
within 10 CPU seconds and 1 GB, or a table needs 1 GB.
"""

import argparse
import csv
import gzip
import io
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

MB = 1_000_000
WORDS = "the order for Ana was late again, so she rang our Leeds office about a refund".split()  # noqa: SIM905


def tickets(count: int) -> Iterator[tuple[str, str]]:
    """Fictional, of about 200 characters."""
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=40)) for _ in range(1000)]
    return ((f"T-{number:08}", f"{texts[number % 1000]} {number}") for number in range(count))


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "text"))
        writer.writerows(tickets(count))


def write_lines(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps({"id": id, "text": text}) + "\n" for id, text in tickets(count))


def write_parquet(path: Path, count: int) -> None:
    import pyarrow
    from pyarrow import parquet

    ids, texts = zip(*tickets(count), strict=True)
    parquet.write_table(pyarrow.table({"id": ids, "text": texts}), path)


def write_workbook(path: Path, count: int) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(("id", "text"))
    for row in tickets(count // 10):
        sheet.append(row)
    book.save(path)


def gzip_bomb(start: bytes, filler: bytes, path: Path, _: int) -> None:
    # Just under what any archive may unpack to, so that the limits on a row have to stop it.
    path.write_bytes(gzip.compress(start) + gzip.compress(filler * (MB // len(filler)), 1) * 490)


def zip_bomb(name: str, start: bytes, path: Path, _: int, others: bytes = b"") -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if others:
            with zipfile.ZipFile(io.BytesIO(others)) as book:
                for part in set(book.namelist()) - {name}:
                    archive.writestr(part, book.read(part))
        with archive.open(name, "w") as member:
            member.write(start)
            for _ in range(1000):
                member.write(b"a" * MB)


def workbook_bomb(part: str, start: bytes, path: Path, _: int) -> None:
    write_workbook(path, 10)
    zip_bomb(part, start, path, 0, path.read_bytes())


def parquet_bomb(path: Path, _: int) -> None:
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.table({"text": ["Ana rang today"] * 1000 + ["a" * 300 * MB]})
    parquet.write_table(table, path, compression="zstd", use_dictionary=False)


def spacy_bomb(path: Path, _: int) -> None:
    packer = zlib.compressobj(1)
    pieces = (b"\x89\xa5attrs", *[bytes(MB)] * 1000)
    path.write_bytes(b"".join(map(packer.compress, pieces)) + packer.flush())


Writer = Callable[[Path, int], None]
TABLES: dict[str, Writer] = {
    "rows.csv": write_csv,
    "rows.jsonl": write_lines,
    "rows.parquet": write_parquet,
    "a-tenth.xlsx": write_workbook,
}
BOMBS: dict[str, Writer] = {
    "cell.zip": partial(zip_bomb, "t.csv", b"id,text\n1,"),
    "cell.csv.gz": partial(gzip_bomb, b"id,text\n1,", b"a"),
    "commas.csv.gz": partial(gzip_bomb, b"id,text\n1,a", b","),
    "empty-lines.csv.gz": partial(gzip_bomb, b"id,text\n1,a", b"\n"),
    "rows.csv.gz": partial(gzip_bomb, b"text\n", b"a\n"),
    "string.jsonl.gz": partial(gzip_bomb, '{"text": "🙂'.encode(), b"a"),
    "objects.jsonl.gz": partial(gzip_bomb, b'{"text": [', b"{},"),
    "text.txt.gz": partial(gzip_bomb, b"Dear Ana", b"a"),
    "token.conll.gz": partial(gzip_bomb, b"Ana B-PER\n" * 9000, b"a"),
    "cell.xlsx": partial(workbook_bomb, "xl/worksheets/sheet1.xml", b"<worksheet><sheetData><row>"),
    "string.xlsx": partial(workbook_bomb, "xl/sharedStrings.xml", b"<sst><si><t>"),
    "cell.parquet": parquet_bomb,
    "tokens.spacy": spacy_bomb,
}


def measure(path: str) -> dict[str, object]:
    from adversaries.support.errors import InputError
    from spia_eval.datasets import open_texts

    figures: dict[str, object] = {}
    start = time.process_time()
    try:
        dataset = open_texts(path)
        opened = time.process_time()
        count = sum(1 for _ in dataset.documents())
        figures["microseconds a row to open"] = round((opened - start) / count * 1e6, 1)
        figures["to stream"] = round((time.process_time() - opened) / count * 1e6, 1)
    except InputError as error:
        figures["refused"] = str(error).removeprefix(path)[:70]
    figures["seconds"] = round(time.process_time() - start, 1)
    # In bytes on macOS, and in kilobytes elsewhere.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    figures["MB"] = peak // (MB if sys.platform == "darwin" else 1000)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*TABLES, *BOMBS])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--folder", help="Keep the files here, and use those that are there.")
    parser.add_argument("--step", choices=("write", "measure"), help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.step:
        path = Path(given.folder, given.names[0])
        if given.step == "measure":
            print(json.dumps(measure(str(path))))
        elif not path.exists():
            (TABLES | BOMBS)[path.name](path, given.rows)
        return 0
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.names:
            command = [sys.executable, __file__, name, f"--rows={given.rows}"]
            command.append(f"--folder={given.folder or scratch}")
            subprocess.run([*command, "--step=write"], check=True)
            figures = json.loads(subprocess.check_output([*command, "--step=measure"]))
            print(name, figures, flush=True)
            refused = "refused" in figures and figures["seconds"] < 10
            missed |= figures["MB"] >= 1000 or refused != (name in BOMBS)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
