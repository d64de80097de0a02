"""Runs that span several databases: --site and --work-in."""

from sqlmine.sites.distributed import (
    check_connections,
    check_request,
    search_sites,
)
from sqlmine.sites.site import connected
from sqlmine.sites.workplace import Workplace, open_workplace, with_full_paths

__all__ = [
    "Workplace",
    "check_connections",
    "check_request",
    "connected",
    "open_workplace",
    "search_sites",
    "with_full_paths",
]
