import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from pose_bench.config.columns import setting_columns, setting_names
from pose_bench.config.load import load_config

HEAD = "protocol: own_people\n"
PCA = HEAD + "methods: [pca]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_text(text, *overrides):
        Path("mine.yaml").write_bytes(text.encode())
        return load_config("mine.yaml", overrides)

    return from_text


def options(config, name):
    return [setting.method.options.get(name) for setting in config.settings]


def nested_aliases():
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["a0: &a0 [x]", *lines])


THOUSAND = str(list(range(1, 1001)))
MISTAKES = {
    "empty": ("", "expected lines of 'key: value'"),
    "syntax": (HEAD + "methods: [pca\n", "line 3"),
    "tab": (HEAD + "methods:\n\tpca:\n", "use plain spaces"),
    "no methods": (HEAD, "'methods' is required"),
    "no protocol": ("methods: [pca]\n", "'protocol' is required"),
    "methods not indented": (HEAD + "methods:\nsubtraction:\n", "methods"),
    "methods as a list of entries": (HEAD + "methods:\n- pca: {dims: 3}\n", "a line 'name:' for each"),
    "misspelt section": (HEAD + "metods: [pca]\n", "'metods'; did you mean 'methods'"),
    "misspelt option": (PCA + "dim: 3\n", "'dim'; did you mean 'dims'"),
    "misspelt in an entry": (HEAD + "methods: {subtraction: {alpa: 1}}", "did you mean 'alpha'"),
    "misspelt in align": (PCA + "align: {sise: 3}", "did you mean 'size'"),
    "misspelt in feature": (PCA + "feature: {name: lpq, windw: 3}", "did you mean 'window'"),
    "misspelt in protocol": ("protocol: {databse: own}\nmethods: [pca]", "did you mean 'database'"),
    "misspelt loader option": ("protocol: {options: {patern: x}}\nmethods: [pca]", "did you mean 'pattern'"),
    "misspelt method": (HEAD + "methods: [subtracton]", "did you mean 'subtraction'"),
    "misspelt feature": (PCA + "feature: sif", "did you mean 'sift'"),
    "misspelt protocol": ("protocol: feret_c\nmethods: [pca]", "did you mean 'feret_b'"),
    "misspelt database": ("protocol: {database: ferret}\nmethods: [pca]", "did you mean 'feret'"),
    "unknown pose": ("protocol: {database: feret, gallery: {poses: zz}}\nmethods: [pca]", "pose 'zz'"),
    "option of no method": (PCA + "alpha: 1", "unknown key 'alpha'"),
    "repeated key": (PCA + "dims: 3\ndims: 4\n", "line 4: the key 'dims' is repeated"),
    "not a number": (PCA + "dims: many", "dims: should be a valid integer"),
    "out of range": (PCA + "dims: 0", "greater than or equal to 1"),
    "no value": (PCA + "dims:", "not nothing"),
    "NaN": (HEAD + "methods: [subtraction]\nalpha: nan", "alpha"),
    "decimal comma": (HEAD + "methods: [subtraction]\nalpha: 0,1", "a fraction takes a point"),
    "empty sweep": (PCA + "dims: []", "the list is empty"),
    "sweep of seeds": (PCA + "seed: [1, 2]", "seed"),
    "scalar for a section": (PCA + "align: none", "align: expected lines"),
    "scalar for an entry": (HEAD + "methods: {pca: 50}", "methods.pca: expected lines"),
    "mapping for a name": (PCA + "feature: {name: {a: b}}", "feature"),
    "unquoted pattern": ("protocol: {options: {pattern: {subject}_1}}\nmethods: [pca]", "quotes"),
    "split lacks a key": ("protocol: {split: {kind: k-fold}}\nmethods: [pca]", "needs the key 'folds'"),
    "key of another split": ("protocol: {split: {rounds: 2}}\nmethods: [pca]", "does not apply"),
    "missing plugin": (HEAD + "methods: [absent:Method]", "No module named 'absent'"),
    "not a method": (HEAD + "methods: [pathlib:Path]", "subclass of pose_bench.Method"),
    "not a function": (PCA + "feature: math:pi", "not a function"),
    "python tag": (PCA + "dims: !!python/object/apply:os.getpid []", "dims"),
    "nested aliases": (nested_aliases(), "limit of 50,000"),
    "alias of itself": ("a: &a [*a]", "limit of 30"),
    "huge file": ("#" * 1_000_001, "limit of 1,000,000"),
    "a million cells": (
        HEAD + f"methods: [subtraction]\ndims: {THOUSAND}\nalpha: {THOUSAND}",
        "limit of 1,000",
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_one_line_with_exit_2(tmp_path, posebench, name):
    text, cause = MISTAKES[name]
    (config := tmp_path / "mine.yaml").write_text(text)
    outcome = posebench("run", config, "--out", tmp_path / "out")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    (line,) = outcome.stderr.splitlines()
    assert "mine.yaml" in line
    assert cause in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("dims", "KEY=VALUE"),
        ("align..size=3", "KEY=VALUE"),
        ("dimz=3", "did you mean 'dims'"),
        ("dims=50,100", "a list goes in brackets"),
        ("dims=[50", "the value of dims"),
        ("protocol.options.pattern={pose}/{subject}.jpg", "quotes"),
        ("dims.x=3", "dims"),
        ("seed.x=3", "seed"),
        ("align.mode=afine", "'affine'"),
        ("methods=", "methods"),
        ("methods.pcaa.dims=3", "did you mean 'pca'"),
        ("protocol.split.kind=k-fold", "'train_people' does not apply"),
        ("protocol.select.poses.x=3", "poses"),
    ],
)
def test_a_mistake_in_set(posebench, override, cause):
    outcome = posebench("run", "feret_sift", "--set", override)
    (line,) = outcome.stderr.splitlines()
    assert outcome.exit_code == 2
    assert cause in line


def test_an_unknown_config_names_the_nearest(posebench):
    outcome = posebench("run", "feret_sif")
    assert outcome.exit_code == 2
    assert "did you mean 'feret_sift'" in outcome.stderr


def test_lists_are_swept_only_by_the_methods_that_have_the_option(load):
    config = load(HEAD + "dims: [5, 9, 5]\nalpha: [1e-4, 0.1]\nmethods: [pca, subtraction]")
    assert options(config, "dims") == [5, 9, 5, 5, 9, 9]
    assert options(config, "alpha") == [None, None, 1e-4, 0.1, 1e-4, 0.1]
    assert setting_names(config.settings)[:3] == [
        "pca dims=5",
        "pca dims=9",
        "subtraction alpha=0.0001 dims=5",
    ]


def test_crops_and_features_are_swept_and_told_apart(load):
    config = load(PCA + "align: {size: [32, 64]}\nfeature: [sift, {name: lpq, window: [3, 7]}]")
    rows = [
        (row["align.size"], row["feature"], row.get("feature.window"))
        for row in setting_columns(config.settings)
    ]
    assert rows == [(size, *rest) for size in (32, 64) for rest in (("sift", None), ("lpq", 3), ("lpq", 7))]
    assert len(set(setting_names(config.settings))) == 6


def test_set_beats_an_entry_which_beats_the_top_level(load):
    text = HEAD + "dims: 5\nmethods: {pca: {dims: 7}, lda: }"
    assert options(load(text), "dims") == [7, 5]
    assert options(load(text, "dims=9"), "dims") == [9, 9]
    assert options(load(text, "dims=9", "dims=[2, 3]"), "dims") == [2, 3, 2, 3]
    assert options(load(text, "methods.lda.dims=9"), "dims") == [7, 9]


def test_set_chooses_and_adds_methods(load):
    text = HEAD + "alpha: 1\nmethods: {small: {method: pca, dims: 7}, subtraction: }"
    assert options(load(text, "methods=small"), "dims") == [7]
    assert [one.label for one in load(text, "methods=[lda, small]").settings] == ["lda", "small"]
    added = load(text, "methods.big.dims=9", "methods.big.method=lda").settings[-1]
    assert (added.label, added.method.name, added.method.options["dims"]) == ("big", "lda", 9)


def test_set_keeps_the_neighbours_of_a_nested_key(load):
    config = load(
        PCA + "align: {size: 48}\nfeature: {name: lpq, window: 7}", "align.mode=none", "feature.block=4"
    )
    (channel,) = config.settings[0].channels
    assert (channel.align.mode, channel.align.size) == ("none", 48)
    assert channel.feature.options.items() >= {"block": 4, "window": 7}.items()
    split = load(PCA, "protocol=lfwa_rounds", "protocol.split.rounds=2").protocol.split
    assert (split.kind, split.rounds, split.train_images) == ("rounds", 2, 8)


def test_another_feature_starts_from_its_own_defaults(load):
    changed = load(PCA + "feature: {name: lpq, window: 7, block: 3}", "feature=gabor")
    assert changed.settings == load(PCA + "feature: gabor").settings


def test_set_changes_one_use_of_an_alias(load):
    text = HEAD + "methods:\n  pca: &both {align: {size: 40}}\n  lda: {<<: *both}\n"
    config = load(text, "methods.lda.align.size=50")
    assert [setting.channels[0].align.size for setting in config.settings] == [40, 50]


def test_fused_channels_inherit_from_their_entry(load):
    text = HEAD + "methods: {pca: {align: {size: 40}, fuse: [{feature: lpq}, {align: {mode: none}}]}}"
    (setting,) = load(text).settings
    found = [(part.feature.name, part.align.mode, part.align.size) for part in setting.channels]
    assert found == [("lpq", "affine", 40), ("sift", "none", 40)]


@pytest.mark.parametrize("typed", ["051", "05_1", "'051'", "[051]"])
def test_identifiers_keep_their_text(load, typed):
    in_file = load(f"protocol: {{database: multipie, gallery: {{poses: {typed}}}}}\nmethods: [pca]")
    by_set = load(PCA, "protocol=multipie_seven", f"protocol.gallery.poses={typed}")
    assert in_file.protocol.gallery.poses == by_set.protocol.gallery.poses == ("051",)


def test_words_that_yaml_would_convert_stay_text(load):
    config = load(PCA, "protocol.select.where.subject=[no, 007, 1e3, 12:30, 2020-01-01]")
    assert config.protocol.select.where == {"subject": ("no", "007", "1e3", "12:30", "2020-01-01")}


def test_a_config_saved_on_windows(load):
    text = HEAD + "alpha: 1e-4\nmethods:\n  subtraction:\n"
    assert load("\ufeff" + text.replace("\n", "\r\n")) == load(text)


def test_paths_start_at_the_file_that_holds_them_or_for_set_at_the_working_folder(load, tmp_path):
    (tmp_path / "study/protocols").mkdir(parents=True)
    (tmp_path / "study/protocols/own.yaml").write_text("data: faces")
    (tmp_path / "study/a.yaml").write_text("protocol: protocols/own.yaml\nmethods: [pca]")
    assert load_config("study/a.yaml").protocol.data == tmp_path / "study/protocols/faces"
    assert load_config("study/a.yaml", ["protocol.data=faces"]).protocol.data == tmp_path / "faces"


def test_a_checkout_path_means_the_bundled_config_anywhere(load):
    assert load_config("configs/feret_sift.yaml") == load_config("feret_sift")


def test_the_examples_in_the_docs(load):
    page = (Path(__file__).parents[1] / "docs" / "configs.md").read_text("utf-8")
    config, protocol = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    Path("protocol.yaml").write_text(protocol)
    assert len(load(config, "protocol=protocol.yaml").settings) == 7
    commands = re.findall(r"^\| `(--set .*?)` \|", page, re.MULTILINE)
    assert commands
    for command in commands:
        changed = load_config("lfwa_sift", shlex.split(command)[1::2])
        assert replace(changed, overrides=()) != load_config("lfwa_sift")


def test_training_poses_belong_to_the_training_database(load):
    split = "{kind: cross-database, train_on: {database: multipie}}"
    protocol = f"{{database: london, train: {{poses: 05_1}}, split: {split}}}"
    assert load(PCA, f"protocol={protocol}").protocol.train.poses == ("051",)
