"""The second round's recipes. The round itself takes hours, so its steps are tested apart."""

import pytest

from metasense.store.format.storage import MODELS
from metasense.trainer.training.refining import passes_of


@pytest.mark.parametrize("name", MODELS)
def test_each_pass_names_bundled_teachers_and_keeps_the_adapter_s_rank(name):
    recipes = passes_of(name)
    assert {teacher for recipe in recipes for teacher in recipe.tuning.teachers} <= set(MODELS)
    assert len({recipe.tuning.rank for recipe in recipes}) == 1


def test_a_second_pass_changes_only_the_tuning():
    first, second = passes_of("base")
    assert (first.tuning.teachers, second.tuning.teachers) == (("base",), ("large",))
    assert first.model_dump(exclude={"tuning"}) == second.model_dump(exclude={"tuning"})
