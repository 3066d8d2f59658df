"""The server itself: its models, its health and what the caller may do."""

from composight_client import models
from composight_client._calls import NOTHING, Call, segment
from composight_client._operations.sender import Sender, awaitable


class Server(Sender):
    def get_model(self) -> models.ModelStatus:
        """The model, the devices in use, the gallery's size, and the progress of long work."""
        return self._send(Call("GET", "/v1/model", models.ModelStatus))

    def list_models(self) -> models.Models:
        """The models that can be switched to."""
        return self._send(Call("GET", "/v1/models", models.Models))

    def remove_model(self, id: str) -> None:
        """Delete the gallery's copy of a kept model, other than the active one."""
        return self._send(Call("DELETE", f"/v1/models/{segment(id)}", NOTHING))

    def switch_model(self, *, model: str) -> models.ModelStatus:
        """Switch to another model. The present one answers until the new one's index is ready."""
        body = {"model": model}
        return self._send(Call("POST", "/v1/model/switch", models.ModelStatus, body=body))

    def switch_model_back(self) -> models.ModelStatus:
        """Switch to the model that was in use before this one."""
        return self._send(Call("POST", "/v1/model/switch-back", models.ModelStatus))

    def get_session(self) -> models.Session:
        """What the caller may do. Raises where a key is needed and none was sent."""
        return self._send(Call("GET", "/v1/session", models.Session))

    def check_health(self) -> models.Health:
        """Succeeds while the process answers at all."""
        return self._send(Call("GET", "/healthz", models.Health))

    def check_ready(self) -> models.Health:
        """Fails while the inference worker, the database, the file store or the index is down."""
        return self._send(Call("GET", "/readyz", models.Health))

    def get_metrics(self) -> str:
        """Prometheus metrics."""
        return self._send(Call("GET", "/metrics", str))


class AsyncServer:
    get_model = awaitable(Server.get_model)
    list_models = awaitable(Server.list_models)
    remove_model = awaitable(Server.remove_model)
    switch_model = awaitable(Server.switch_model)
    switch_model_back = awaitable(Server.switch_model_back)
    get_session = awaitable(Server.get_session)
    check_health = awaitable(Server.check_health)
    check_ready = awaitable(Server.check_ready)
    get_metrics = awaitable(Server.get_metrics)
