from composight.model import encoder
from composight_service.runtime import warming
from tests.index.galleries import count_calls
from tests.servers import wait_until


def test_a_tower_that_was_needed_is_loaded_after_each_start_and_switch(
    start, retrained_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(warming, "_POLL_SECONDS", 0.01)
    loads = count_calls(monkeypatch, encoder, "_TextTower")
    marker = tmp_path / "data" / warming.MARKER
    first = start()
    first.get("/v1/search", params={"q": "red circle"}).raise_for_status()
    assert not loads
    assert not marker.exists()

    first.get("/v1/search", params={"q": "wooden wallet"}).raise_for_status()
    wait_until(marker.exists)
    first.service.gallery.models.switch(retrained_model)
    wait_until(lambda: len(loads) == 2)

    second = start(model=None)
    wait_until(lambda: len(loads) == 3)
    second.get("/v1/search", params={"q": "wooden wallet"}).raise_for_status()
    assert len(loads) == 3
