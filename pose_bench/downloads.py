"""Verified downloads, and where model files are looked for."""

import hashlib
import logging
import os
import threading
from pathlib import Path

from pose_bench.errors import PoseBenchError, UnavailableError

TIMEOUT_SECONDS = (5, 30)  # to connect, and between bytes

_one_at_a_time = threading.Lock()


def download(url: str, path: Path, checksum: str | None) -> None:
    """Fetch `url` to `path`, which appears only when whole and verified. `checksum` is like `md5:...`."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, checksum, fname=path.name, path=path.parent, downloader=downloader)
    except ValueError as error:
        raise UnavailableError(f"{url} does not have the expected checksum") from error
    except OSError as error:
        raise UnavailableError(f"cannot download {url} ({failure_reason(error)})") from error


def failure_reason(error: OSError) -> str:
    """A few words in place of the HTTP library's nested messages."""
    response = getattr(error, "response", None)
    if response is not None:
        return f"HTTP status {response.status_code}"
    return error.strerror or "no connection, or it broke"


def model_file(file_name: str, repository: str, sha256: str | None) -> Path:
    """A model from $POSEBENCH_MODELS, else from the user's cache, else from a Hugging Face repository."""
    import platformdirs

    models = os.environ.get("POSEBENCH_MODELS")
    if models and (given := Path(models).expanduser() / file_name).is_file():
        if not _has_digest(given, sha256):
            raise PoseBenchError(f"{given} is damaged or another version: its SHA-256 should be {sha256}")
        return given

    cache = os.environ.get("POSEBENCH_CACHE") or platformdirs.user_cache_dir("posebench")
    cached = Path(cache).expanduser() / "models" / file_name
    host = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    url = f"{host.rstrip('/')}/{repository}/resolve/main/{file_name}"
    with _one_at_a_time:
        if not (cached.is_file() and _has_digest(cached, sha256)):
            try:
                if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
                    raise UnavailableError(f"HF_HUB_OFFLINE forbids downloading {url}")
                download(url, cached, sha256 and f"sha256:{sha256}")
            except UnavailableError as error:
                raise UnavailableError(
                    f"{error}. Get {file_name} another way, put it in a folder, "
                    "and set POSEBENCH_MODELS to that folder"
                ) from error
    return cached


def _has_digest(path: Path, sha256: str | None) -> bool:
    if sha256 is None:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256
