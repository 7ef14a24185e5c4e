"""Download a cycle of NHANES. A file appears under its name only once it is whole."""

import time
from pathlib import Path

import requests
from tqdm import tqdm

from diet2vec_assets.errors import Refusal, check_choice, log
from diet2vec_assets.sources.transport import RECORD_BYTES, SIGNATURE
from diet2vec_assets.store import outputs

CDC = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"
TABLES = ("DEMO", "BMX", "DRXFCD", "DR1IFF", "DR2IFF")
CYCLES = {
    "2001-2002": ["DEMO_B", "BMX_B", "DRXFMT_B", "DRXIFF_B"],
    **{
        f"{year}-{year + 1}": [f"{table}_{letter}" for table in TABLES]
        for year, letter in zip(range(2003, 2018, 2), "CDEFGHIJ", strict=True)
    },
    "2017-2020": [f"P_{table}" for table in TABLES],
    "2021-2023": [f"{table}_L" for table in TABLES],
}
MAX_BYTES = 2 << 30  # the largest real file is a little over 100 MB
PAUSES = (1, 3, 9)  # in seconds, before each new try
TIMEOUT_SECONDS = 30


class _Interrupted(Exception):
    """Another try may succeed."""


def fetch_nhanes(cycle: str, folder: outputs.PathLike, base: str = CDC) -> list[Path]:
    """The cycle's files in `folder`. Those that are already there are not downloaded again."""
    check_choice("NHANES cycle", cycle, CYCLES)
    paths = [Path(folder, f"{name}.xpt").expanduser() for name in CYCLES[cycle]]
    missing = [outputs.check_file(p, outputs.DOWNLOAD) for p in paths if not _is_transport_file(p)]
    for path in missing:
        with outputs.drafting(path, outputs.DOWNLOAD) as draft:
            _download(f"{base.rstrip('/')}/{cycle[:4]}/DataFiles/{path.name}", draft)
    return paths


def _is_transport_file(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size % RECORD_BYTES:
        return False
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE


def _download(url: str, path: Path) -> None:
    for seconds in (*PAUSES, None):
        try:
            _try_once(url, path)
            return
        except _Interrupted as fault:
            if seconds is None:
                cause = f"The download failed {len(PAUSES) + 1} times: {fault}."
                raise Refusal(f"{cause} Run the command again to go on.", url) from None
            log.info("%s: %s. Trying again in %d s.", path.name, fault, seconds)
            time.sleep(seconds)


def _try_once(url: str, part: Path) -> None:
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply:
            if reply.status_code in (408, 429) or reply.status_code >= 500:
                raise _Interrupted(f"the server answered {reply.status_code}")
            if not reply.ok:
                raise Refusal(f"The server answered {reply.status_code} {reply.reason}.", url)
            _save(reply, part)
    except ValueError:  # what requests raises for a malformed address
        raise Refusal("This is not an http or https address.", url) from None
    except requests.RequestException:
        raise _Interrupted("the server could not be reached, or broke off") from None
    if not _is_transport_file(part):
        raise _Interrupted("the file was cut short")
    log.info("%s: %.1f MB", part.name, part.stat().st_size / 1e6)


def _save(reply: requests.Response, part: Path) -> None:
    size = int(reply.headers.get("Content-Length", 0)) or None
    bar = tqdm(desc=part.name, total=size, unit="B", unit_scale=True, leave=False, disable=None)
    with part.open("wb") as file, bar:
        for chunk in reply.iter_content(1 << 16):
            # CDC answers a wrong address with a web page and status 200.
            if not file.tell() and not SIGNATURE.startswith(chunk[: len(SIGNATURE)]):
                raise Refusal("The reply is not a SAS transport file.", reply.url)
            bar.update(file.write(chunk))
            if file.tell() > MAX_BYTES:
                raise Refusal(f"The reply is over the limit of {MAX_BYTES >> 30} GB.", reply.url)
