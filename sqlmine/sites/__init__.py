"""Runs that span several databases: --site and --work-in."""

from sqlmine.sites.workplace import Workplace, open_workplace

__all__ = ["Workplace", "open_workplace"]
