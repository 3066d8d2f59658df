"""The routes. A function's name is its operation id, and its docstring its description."""

from composight_service.routes import health, images, model, recognition, search, session, words

ROUTERS = (
    search.router,
    recognition.router,
    images.router,
    words.router,
    model.router,
    session.router,
    health.router,
)
