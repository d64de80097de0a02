"""Runs whose baskets lie in several databases: --site."""

from sqlmine.sites.distributed import check_request, search_sites
from sqlmine.sites.site import connected

__all__ = ["check_request", "connected", "search_sites"]
