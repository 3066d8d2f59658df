import numpy as np
import pytest

from composight.errors import ConfigError
from composight_training.methods.word_vectors import read_word_vectors

GLOVE = "navy 1 0\nBlue 9 9\nblue 0 1\nblue . . 7 7\nmen 2 2\nsee 4 0\nthrough 0 2\nCafé 3 -3e0\n"
NAMES = ["navy blue", "men's", "see-through", "café"]


def read(folder, content, names=NAMES):
    path, notes = folder / "vectors.txt", []
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_word_vectors(path, names, notes.append), notes


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "8 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff\r\n" + GLOVE.replace("\n", "\r\n\r\n"),
        GLOVE.replace(" ", "\t").rstrip(),
    ],
    ids=["glove", "word2vec and fasttext", "windows", "tabs"],
)
def test_a_name_is_the_mean_of_its_words(tmp_path, content):
    vectors, notes = read(tmp_path, content)
    assert vectors.tolist() == [[0.5, 0.5], [2, 2], [2, 1], [3, -3]]
    assert notes == []


def test_unknown_words_are_named_and_still_tell_names_apart(tmp_path):
    names = ["navy kurta", "saree", "dupatta"]
    vectors, (note,) = read(tmp_path, GLOVE + "kurtas 5 5", names)
    assert "dupatta, kurta, saree" in note
    assert vectors[0].tolist() == [1, 0]
    assert not np.allclose(vectors[1], vectors[2])
    np.testing.assert_array_equal(vectors, read(tmp_path, GLOVE, names)[0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "none of the data set's words"),
        ("dog 1 2\n", "none of the data set's words"),
        ("navy 1 2\nblue 1\n", "Line 2 .* 2 finite numbers"),
        ("navy 1 2\nblue 1 2 3\n", "Line 2 .* 2 finite numbers"),
        ("navy 1 2\nblue 1 nan\n", "Line 2 .* 2 finite numbers"),
        ("navy 1,5 2,5\n", "Line 1 .*1,5"),
        ("navy\nblue\n", "Line 1"),
        (b"1 2\nnavy \x00\x00\x80\xbf\x00\x00\x80\xbf", "not UTF-8 text"),
    ],
)
def test_a_file_that_is_not_word_vectors_is_refused(tmp_path, content, cause):
    with pytest.raises(ConfigError, match=cause):
        read(tmp_path, content)
