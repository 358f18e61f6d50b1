import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from pose_bench.cli import main


def _folder_from(variable):
    return Path(os.environ[variable]).resolve() if os.environ.get(variable) else None


REAL_DATA, MODELS = _folder_from("POSEBENCH_DATA"), _folder_from("POSEBENCH_MODELS")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keep tests away from the user's cache and from the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POSEBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        if MODELS:
            patch.setenv("POSEBENCH_MODELS", str(MODELS))
        yield


@pytest.fixture(scope="session")
def real_data():
    def folder(name):
        if not (REAL_DATA and (REAL_DATA / name).is_dir()):
            pytest.skip(f"needs the real faces in $POSEBENCH_DATA/{name}")
        return REAL_DATA / name

    return folder


@pytest.fixture(scope="session")
def detector_model():
    if not (MODELS and any(MODELS.glob("face_detection_yunet*.onnx"))):
        pytest.skip("needs the YuNet detector in $POSEBENCH_MODELS")


@pytest.fixture(scope="session")
def posebench():
    def invoke(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return invoke
