import signal

import pytest

from rocpanel.validation.workers import _ctrl_c_held_back


def test_ctrl_c_waits_until_the_workers_have_started():
    earlier, started = signal.signal(signal.SIGINT, signal.default_int_handler), []
    try:
        with pytest.raises(KeyboardInterrupt), _ctrl_c_held_back():
            signal.raise_signal(signal.SIGINT)
            started.append(True)
        assert started and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, earlier)
