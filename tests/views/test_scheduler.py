"""Schedules, retries and the scheduler's loop, on a clock that the tests set."""

import json
import logging
import signal
from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from helpers import itemsets_of
from night import Clock, Shop, held

import incdb
from incdb.api.scheduler import Scheduler
from incdb.views import lifecycle


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def db(shop, clock):
    with shop.connect(clock=clock) as db:
        yield db


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "incdb.runs")
    return lambda: [json.loads(r.getMessage()) for r in caplog.records if r.name == "incdb.runs"]


def run_scheduler(shop, clock, asleep=lambda: None, **length):
    end = clock.time + timedelta(**length)

    def sleep(seconds):
        asleep()
        clock.pass_(seconds=seconds)
        if clock.time >= end:
            signal.raise_signal(signal.SIGTERM)

    Scheduler(lambda: shop.connect(clock=clock, lock_timeout=0), shop.state, clock, sleep).run()


def times(lines):
    return ", ".join(f"{datetime.fromisoformat(line['started']):%d %H:%M}" for line in lines)


@pytest.mark.parametrize(
    ("schedule", "start", "hours", "runs_in_utc"),
    [
        # 01:30 does not occur on 31 March, and occurs twice on 27 October.
        ("30 1 * * * Europe/London", "03-30 00:00", 60, "30 01:30, 31 01:00, 01 00:30"),
        ("CRON_TZ=Europe/London 30 1 * * *", "10-26 00:00", 60, "26 00:30, 27 00:30, 28 01:30"),
        ("30 1 * * * Europe/London", "10-27 01:10", 30, "28 01:30"),
        ("0 * * * * Europe/London", "10-26 23:30", 3, "27 00:00, 27 01:00, 27 02:00"),
        ("0 * * * * America/New_York", "03-10 05:30", 3, "10 06:00, 10 07:00, 10 08:00"),
        ("@daily", "03-30 12:00", 48, "31 00:00, 01 00:00"),
        ("1 day", "03-30 12:00", 50, "31 12:00, 01 12:00"),
    ],
)
def test_daylight_saving(schedule, start, hours, runs_in_utc, shop, logged):
    clock = Clock(f"2024-{start}Z")
    with shop.connect(clock=clock) as db:
        shop.create(db, schedule=schedule)
    shop.deliver()
    run_scheduler(shop, clock, hours=hours)
    assert times(logged()[1:]) == runs_in_utc
    assert shop.stored() == shop.answer()


def test_a_week_of_downtime_is_one_run(shop, clock, logged):
    with shop.connect(clock=clock) as db:
        shop.create(db, schedule="15 minutes")
        for _ in range(7):
            shop.deliver()
        clock.pass_(days=7, minutes=5)
        assert db.status()[0].health == "overdue"
    run_scheduler(shop, clock, minutes=20)
    assert times(logged()[1:]) == "08 00:05, 08 00:15"
    assert [line["baskets_added"] for line in logged()[1:]] == [140, 0]
    assert shop.stored() == shop.answer()


def test_the_scheduler_holds_no_file_and_notices_a_new_schedule(shop, clock, logged):
    with shop.connect(clock=clock) as db:
        shop.create(db)

    def alter_once():
        if len(logged()) == 1:
            duckdb.connect(shop.state, read_only=True).close()  # refused if it is open to write
            with shop.connect(clock=clock) as db:
                db.view("often").alter(schedule="5 minutes")

    run_scheduler(shop, clock, alter_once, minutes=7)
    assert times(logged()[2:]) == "01 00:05"


def test_the_scheduler_outlasts_a_lock(shop, clock, logged):
    with shop.connect(clock=clock) as db:
        shop.create(db, schedule="5 minutes")
    with held(shop.state) as holder:
        run_scheduler(shop, clock, holder.communicate, seconds=0.5)
        run_scheduler(shop, clock, minutes=7)
    assert f"PID {holder.pid}" in logged()[1]["error"]
    assert times(logged()[2:]) == "01 00:05"


def test_a_failure_that_cannot_be_recorded_still_waits(shop, clock, monkeypatch):
    with shop.connect(clock=clock) as db:
        shop.create(db, schedule="5 minutes")
    tried = []
    monkeypatch.setattr(lifecycle, "attempt", lambda session, name: tried.append(clock.time.minute))
    run_scheduler(shop, clock, minutes=8)
    assert tried == [5, 6, 7]


@pytest.mark.slow
def test_failures_back_off_and_stop_no_other_view(shop, db, clock):
    broken = Shop(shop.folder / "broken")
    shop.create(db, "broken", broken.sales, schedule="@daily")
    shop.create(db, schedule="@daily")
    shop.create(db, "by hand")
    away = broken.sales.rename(shop.folder / "away")
    shop.deliver()
    assert db.refresh_due() == {}
    clock.pass_(days=1)
    runs = db.refresh_due()
    assert {name: bool(run.error) for name, run in runs.items()} == {"broken": True, "often": False}
    assert itemsets_of(db.view("often")) == shop.answer()

    for failures, minutes in enumerate([1, 2, 4, 8, 16, 32, 60, 60], 1):
        status = db.status()[0]
        assert (status.health, status.failures) == ("failing", failures)
        assert status.last_error == runs["broken"].error
        assert status.next_due - clock.time == timedelta(minutes=minutes)
        assert db.refresh_due() == {}
        clock.time = status.next_due
        assert list(db.refresh_due()) == ["broken"]

    away.rename(broken.sales)
    clock.pass_(hours=1)
    assert db.refresh_due()["broken"].error is None
    assert [(s.health, s.last_error) for s in db.status()] == [("ok", None)] * 3
    assert db.status()[0].next_due == datetime(2024, 1, 3, tzinfo=UTC)


def test_a_view_is_due_before_it_is_overdue(shop, db, clock):
    shop.create(db, "daily", schedule="@daily")
    shop.create(db, "often", schedule=timedelta(minutes=10))
    start = clock.time
    for minutes, health in [(9, "ok ok"), (10, "ok due"), (20, "ok overdue")]:
        clock.time = start + timedelta(minutes=minutes)
        assert " ".join(status.health for status in db.status()) == health
    for hours, health in [(24.9, "due"), (25, "overdue")]:
        clock.time = start + timedelta(hours=hours)
        assert (db.status()[0].health, db.status()[0].age) == (health, timedelta(hours=hours))


def test_a_refused_alter_is_not_a_failing_view(shop, clock):
    with shop.connect(clock=clock) as db:
        view = shop.create(db)
        with pytest.raises(incdb.UsageError):
            view.alter(publish=shop.sales / "answer.parquet")
        assert db.status()[0].health == "ok"


def test_a_mistyped_state_file_is_not_a_healthy_one(tmp_path):
    with incdb.connect(state=tmp_path / "stat.duckdb") as db:
        for call in (db.status, db.refresh_due):
            with pytest.raises(incdb.UsageError, match=r"stat\.duckdb"):
                call()


@pytest.mark.parametrize(
    "schedule",
    [
        *["", "15", "-1 day", "0 seconds", "1 month", "@reboot", "* * * *", "* * * * * *", 15],
        *["61 * * * *", "0 0 30 2 *", "0 2 * * * Mars/Olympus", "0 2 * * * ../x", "0 2 * * * US"],
        *["CRON_TZ=UTC 0 2 * * * UTC", "*/0 * * * *", "5000 weeks 9999999 days"],
    ],
)
def test_a_bad_schedule_is_refused(schedule, shop, db):
    with pytest.raises(incdb.UsageError, match="schedule"):
        shop.create(db, schedule=schedule)
