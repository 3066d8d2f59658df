import pytest

from composight.errors import ConfigError
from composight_training.config import TrainingConfig, read_config
from tests.needs import ROOT


def written(folder, text, encoding="utf-8"):
    path = folder / "config.yaml"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("name", "weights"),
    [("mit-states", (20, 0.5, 0.1)), ("ut-zappos", (100, 2, 0.2)), ("mad", (70, 0.5, 0.1))],
)
def test_the_shipped_configs_hold_the_papers_values(name, weights):
    config = read_config(ROOT / "configs" / f"{name}.yaml")
    assert (config.loss.tau, config.loss.beta, config.loss.gamma) == weights
    assert (config.epochs, config.batch_size, config.learning_rate) == (200, 512, 1e-4)
    assert (config.method, config.graph.width, config.graph.layers) == ("graph", 4096, 2)


def test_every_shipped_config_reads():
    methods = {read_config(path).method for path in (ROOT / "configs").glob("*.yaml")}
    assert methods == {"graph", "compcos"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it_reads_the_same(tmp_path, encoding):
    text = "# τ\r\nlearning_rate: 1e-4\r\ngraph:\r\n  structure: none\r\n  composer: off\r\n"
    expected = TrainingConfig(learning_rate=1e-4, graph={"structure": "none", "composer": False})
    assert read_config(written(tmp_path, text, encoding)) == expected


def test_the_manual_lists_every_setting_with_its_default(tmp_path):
    page = (ROOT / "docs/reference/training.md").read_text("utf-8")
    listing = page.split("```yaml")[1].split("```")[0]
    assert read_config(written(tmp_path, listing)).model_dump(exclude_unset=True) == (
        TrainingConfig().model_dump()
    )


def test_an_empty_file_means_the_defaults(tmp_path):
    assert read_config(written(tmp_path, "# nothing yet\n")) == TrainingConfig()


def test_the_path_of_word_vectors_starts_at_the_config_file(tmp_path):
    config = read_config(written(tmp_path, "words: {source: file, path: glove.txt}"))
    assert config.words.path == tmp_path / "glove.txt"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epoch: 3", "epoch: no such setting"),
        ("graph: {layers: 5}", r"graph\.layers: .* 4 \(got 5\)"),
        ("graph: {structure: dense}", "sparse-random"),
        ("loss: {tau: .nan}", r"loss\.tau"),
        ("method: cocge", "co-cge"),
        ("words: {source: file}", "go together"),
        ("loss: {tau: 5}\nloss: {beta: 1}", "'loss' is given twice"),
        ("- graph", "name: value"),
        ("graph: {", "not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    with pytest.raises(ConfigError, match=cause):
        read_config(written(tmp_path, text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"absent\.yaml: No such file"):
        read_config(tmp_path / "absent.yaml")


def test_arguments_override_the_file_and_are_checked_too():
    config = TrainingConfig(seed=4, method="cge")
    assert config.updated(seed=0, method=None) == TrainingConfig(seed=0, method="cge")
    with pytest.raises(ConfigError, match="seed"):
        config.updated(seed=-1)
