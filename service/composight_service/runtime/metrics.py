"""The Prometheus metrics of one service."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.context_managers import Timer

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "composight_requests", "Requests answered", ("operation", "status"), registry=registry
        )
        self.request_seconds = Histogram(
            "composight_request_seconds",
            "Time from a request's headers to its last byte",
            ("operation",),
            buckets=_SECONDS,
            registry=registry,
        )
        self.stage_seconds = Histogram(
            "composight_stage_seconds",
            "Time in each stage of the work",
            ("stage",),
            buckets=_SECONDS,
            registry=registry,
        )
        self.batch_size = Histogram(
            "composight_batch_size",
            "Images in one run of the encoder",
            buckets=(1, 2, 4, 8, 16, 32, 64),
            registry=registry,
        )
        self.cache = Counter(
            "composight_cache_lookups", "Lookups of results", ("result",), registry=registry
        )
        self.redis_failures = Counter(
            "composight_redis_failures", "Redis calls that failed", registry=registry
        )
        self.queued = Gauge(
            "composight_queued_images", "Images waiting or in work", registry=registry
        )
        self.queued_requests = Gauge(
            "composight_queued_requests",
            "Requests waiting or in work",
            ("queue",),
            registry=registry,
        )
        self.job_images = Gauge(
            "composight_waiting_job_images", "Images of jobs that wait", registry=registry
        )
        self.images = Gauge("composight_gallery_images", "Images in the gallery", registry=registry)

    def stage(self, name: str) -> Timer:
        return self.stage_seconds.labels(name).time()

    def observe_batch(self, size: int, seconds: float) -> None:
        self.batch_size.observe(size)
        self.stage_seconds.labels("encode").observe(seconds)
