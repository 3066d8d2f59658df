"""Any order of writes, restarts, switches and lost indexes leaves the gallery equal to a dict."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from composight.errors import NotFoundError
from composight_index import Filter, Gallery, Upload
from tests.index.galleries import everything, only, picture

IDS = st.sampled_from(["a", "b/c", "d", "é", "f", "g"])
PUTS = st.lists(st.tuples(IDS, st.integers(0, 4), st.booleans()), min_size=1, max_size=5)
PROCESS = st.integers(0, 1)


@only("embedded", "compressed", "gpu-stand-in")
def test_two_galleries_on_one_folder_behave_as_one_dict(engines, tiny_model, retrained_model):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.data = Path(tempfile.mkdtemp())
            self.galleries = [Gallery.open(self.data, tiny_model) for _ in range(2)]
            self.expected = {}

        def teardown(self):
            for gallery in self.galleries:
                gallery.close()
            shutil.rmtree(self.data)

        @rule(process=PROCESS, puts=PUTS)
        def put(self, process, puts):
            uploads = [Upload(id, picture(seed), {"flag": flag}) for id, seed, flag in puts]
            self.galleries[process].add_many(uploads)
            self.expected |= {id: (picture(seed), flag) for id, seed, flag in puts}

        @rule(process=PROCESS, id=IDS)
        def delete(self, process, id):
            if self.expected.pop(id, None):
                self.galleries[process].delete(id)
            else:
                with pytest.raises(NotFoundError):
                    self.galleries[process].delete(id)

        @rule(process=PROCESS, lose_index=st.booleans())
        def restart(self, process, lose_index):
            self.galleries[process].close()
            if lose_index:
                shutil.rmtree(self.data / "indexes", ignore_errors=True)
            self.galleries[process] = Gallery.open(self.data)

        @rule(process=PROCESS, model=st.sampled_from([tiny_model, retrained_model]))
        def switch(self, process, model):
            self.galleries[process].switch(model)

        @invariant()
        def equals_the_dict(self):
            flagged = sorted(id for id, (_, flag) in self.expected.items() if flag)
            for gallery in self.galleries:
                assert sorted(everything(gallery)) == sorted(self.expected)
                assert (
                    sorted(everything(gallery, filter=Filter(metadata={"flag": True}))) == flagged
                )
                assert gallery.count() == gallery.facets().images == len(self.expected)
            for id, (data, _) in self.expected.items():
                assert gallery.file(id).data == data

    run_state_machine_as_test(
        Machine,
        settings=settings(
            max_examples=4,
            stateful_step_count=20,
            deadline=None,
            derandomize=True,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
