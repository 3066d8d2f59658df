"""The gallery: stored images, features, labels and saved compositions, and search over them."""

from composight.module_aliases import alias_modules
from composight.search.scene_ranking import Match
from composight_index.curation.labels import Export, Label, LabelCounts, Labels, LabelTask
from composight_index.gallery import Gallery
from composight_index.ingest.feeds.reading import Feed, read_feed
from composight_index.ingest.folder_scan import FoundFile, Scan, scan_folder
from composight_index.ingest.folder_sync import SyncReport
from composight_index.ingest.jobs import Job, JobResult, Jobs
from composight_index.ingest.worker import run_worker
from composight_index.moved_modules import MOVED
from composight_index.records import (
    MAX_ID_BYTES,
    MAX_METADATA_BYTES,
    MAX_PAGE,
    Failure,
    ImageRecord,
    Page,
    PutResult,
    StoredFile,
    Upload,
)
from composight_index.search.filters import Facets, Filter
from composight_index.search.results import MAX_DEPTH, Hit, SearchResult
from composight_index.storage.store import Engines
from composight_index.storage.tables.job_table import JobStatus
from composight_index.storage.tables.kept_models import KeptModel
from composight_index.storage.transfer import backup, migrate, restore

__all__ = [
    "MAX_DEPTH",
    "MAX_ID_BYTES",
    "MAX_METADATA_BYTES",
    "MAX_PAGE",
    "Engines",
    "Export",
    "Facets",
    "Failure",
    "Feed",
    "Filter",
    "FoundFile",
    "Gallery",
    "Hit",
    "ImageRecord",
    "Job",
    "JobResult",
    "JobStatus",
    "Jobs",
    "KeptModel",
    "Label",
    "LabelCounts",
    "LabelTask",
    "Labels",
    "Match",
    "Page",
    "PutResult",
    "Scan",
    "SearchResult",
    "StoredFile",
    "SyncReport",
    "Upload",
    "backup",
    "migrate",
    "read_feed",
    "restore",
    "run_worker",
    "scan_folder",
]

alias_modules(__name__, MOVED)
