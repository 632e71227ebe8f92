import itertools

from rocpanel.validation.execution import progress


def test_a_log_gets_a_line_with_the_time_left(monkeypatch, capsys):
    clock = itertools.count(0, 6)
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": clock.__next__}))
    with progress.progress_display(100, 20, True) as advance:
        advance(10)
        advance(10)
    assert capsys.readouterr().err.splitlines() == [
        "Resuming: 20 of 100 fits are done already.",
        "Validating: 40 of 100 fits, about 0:00:36 left.",
    ]
