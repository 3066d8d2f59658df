"""The sentences that the text tower reads. Stored models depend on their wording."""

from collections.abc import Iterable

ANY_OBJECT = "item"


def prompt(words: Iterable[str]) -> str:
    return f"a photo of a {' '.join(words)}."


def attribute_prompt(name: str) -> str:
    return prompt([name, ANY_OBJECT])
