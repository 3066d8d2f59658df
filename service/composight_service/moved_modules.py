"""Where the modules of the first release are now. Their old paths still import."""

MOVED = {
    "access": "middleware.access",
    "admission": "middleware.admission",
    "image_ids": "payloads.image_ids",
    "inference": "runtime.inference",
    "metrics": "runtime.metrics",
    "observation": "middleware.observation",
    "problems": "middleware.problems",
    "routes.words": "routes.vocabulary",
    "schemas.words": "schemas.vocabulary",
    "service": "runtime.service",
    "shared": "runtime.shared",
    "tasks": "runtime.tasks",
    "uploads": "payloads.uploads",
}
