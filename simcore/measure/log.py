"""The log of a job."""

import logging

NOTICE = logging.INFO + 5  # records from this level up reach the terminal as well
log = logging.getLogger("simcore")
