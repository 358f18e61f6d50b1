import base64
import io
import re
from pathlib import Path

from PIL import Image


def pictures(page):
    encoded = re.findall(r'<img src="data:image/png;base64,([^"]+)"', page)
    return [Image.open(io.BytesIO(base64.b64decode(text))) for text in encoded]


def test_one_page_holds_tables_figures_and_provenance_and_needs_no_other_file(random_run, posebench):
    runs = random_run("lfwa_lpq"), random_run("lfwa_sift", synthetic=True)
    assert posebench("report", *runs).exit_code == 0
    page = Path("results/lfwa_lpq+lfwa_sift.html").read_text(encoding="utf-8")
    for text in (
        "Table 6",
        "38.2 ± 1.9",
        "EER",
        "Fingerprint",
        "SYNTHETIC FACES",
        "does not count",
        "Taken for",
    ):
        assert text in page
    assert len(pictures(page)) == 2 * 2  # each run's CMC and ROC, and no faces
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))


def test_users_text_is_no_markup(awkward_run, posebench):
    (awkward_run / "scores.npz").unlink()
    assert posebench("report", awkward_run, "--out", "page.html").exit_code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<b>" not in page and "&lt;b&gt;x&lt;/b&gt;" in page


def test_only_an_earlier_report_is_replaced(random_run, posebench):
    run = random_run("lfwa_lpq", "methods=pca")
    assert [posebench("report", run, "--out", "page.html").exit_code for _ in range(2)] == [0, 0]
    Path("page.html").write_text("my notes")
    assert posebench("report", run, "--out", "page.html").exit_code == 2
    assert Path("page.html").read_text() == "my notes"


def test_faces_come_on_request_and_only_from_the_runs_own_images(posebench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (0, 1):
        posebench("synth", "lfwa", f"faces{seed}", "--people", 4, "--images", 11, "--seed", seed)
    worse = ["--set", "dims=2", "--set", "methods=pca"]
    assert posebench("run", "lfwa_lpq", "--data", "faces0", "--allow-partial", *worse).exit_code == 0

    assert posebench("report", "lfwa_lpq", "--faces", "--data", "faces0").exit_code == 0
    page = Path("results/lfwa_lpq.html").read_text(encoding="utf-8")
    faces = [picture for picture in pictures(page) if picture.size == (112, 112)]
    assert len(faces) == 2 * page.count(" taken for ") > 0 and "database's terms" in page

    done = posebench("report", "lfwa_lpq", "--faces", "--data", "faces1")
    assert done.exit_code == 1 and "lacks images" in done.stderr
