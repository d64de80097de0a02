"""Runs that span several databases: --site and --work-in."""

from sqlmine.sites.distributed import checked, search_sites
from sqlmine.sites.site import connected
from sqlmine.sites.workplace import Workplace, open_workplace

__all__ = ["Workplace", "checked", "connected", "open_workplace", "search_sites"]
