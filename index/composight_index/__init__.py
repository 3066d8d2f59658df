"""The gallery: stored images, features, labels and saved compositions, and search over them."""

from composight_index.folder_scan import FoundFile, Scan, scan_folder
from composight_index.folder_sync import SyncReport
from composight_index.gallery import Gallery
from composight_index.job_table import JobStatus
from composight_index.jobs import Job, JobResult, Jobs
from composight_index.kept_models import KeptModel
from composight_index.labels import Export, Label, LabelCounts, Labels, LabelTask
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
from composight_index.search import MAX_DEPTH, Hit, SearchResult
from composight_index.store import Engines
from composight_index.terms import Facets, Filter
from composight_index.transfer import backup, migrate, restore
from composight_index.worker import run_worker

__all__ = [
    "MAX_DEPTH",
    "MAX_ID_BYTES",
    "MAX_METADATA_BYTES",
    "MAX_PAGE",
    "Engines",
    "Export",
    "Facets",
    "Failure",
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
    "Page",
    "PutResult",
    "Scan",
    "SearchResult",
    "StoredFile",
    "SyncReport",
    "Upload",
    "backup",
    "migrate",
    "restore",
    "run_worker",
    "scan_folder",
]
