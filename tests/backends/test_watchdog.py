import errno
import time

import psutil
import pytest

from courteous import LimitError
from courteous.backends.watchdog import watched
from courteous.compiler.limits import Limits

BRIEF = Limits(timeout=0.01)


def spin(seconds=20):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_call_is_stopped_though_a_finalizer_swallows_the_first_attempt():
    class Slow:
        def __del__(self):
            spin()

    def work():
        Slow()
        spin()

    with pytest.raises(LimitError, match="time limit"):
        watched(BRIEF, work)


def test_time_is_limited_when_no_file_can_be_opened(monkeypatch):
    def fail():
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(psutil, "Process", fail)
    with pytest.raises(LimitError, match="time limit"):
        watched(BRIEF, spin)


def test_nothing_is_raised_once_the_call_has_ended():
    with pytest.raises(LimitError):
        watched(BRIEF, spin)
    spin(0.4)
    assert watched(Limits(), sum, [1, 2]) == 3
