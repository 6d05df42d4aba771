"""Questions about processes that may end while they are being asked."""

import psutil


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def name_of(process):
    try:
        return process.name()
    except psutil.NoSuchProcess:
        return None
