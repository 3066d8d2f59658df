"""The routes. A function's name is its operation id, and its docstring its description."""

from composight_service.routes import (
    duplicates,
    embedding,
    health,
    images,
    jobs,
    labels,
    model,
    page,
    recognition,
    search,
    session,
    training,
    vocabulary,
)

ROUTERS = (
    search.router,
    recognition.router,
    embedding.router,
    images.router,
    duplicates.router,
    jobs.router,
    vocabulary.router,
    labels.router,
    training.router,
    model.router,
    session.router,
    health.router,
    page.router,
)
