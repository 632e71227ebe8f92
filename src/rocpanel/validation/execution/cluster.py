"""Running trials on a Dask cluster."""

import json
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path

from rocpanel.common.errors import InputError
from rocpanel.common.version import __version__
from rocpanel.validation.trials.job import Finished, Job, Trial

try:
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
except ImportError:
    raise InputError("A cluster needs Dask: install rocpanel with its [dask] extra.") from None

_CONNECT_SECONDS = 15


class _Shipment(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, also to one that replaces a lost one."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _run_chunk(trials: list[tuple[int, ...]], shipment: str, version: str) -> Finished:
    if version != __version__:
        raise InputError(
            f"A worker has rocpanel {__version__}, and this machine {version}. Install the same "
            "version on every machine."
        )
    plugin = get_worker().plugins[shipment]
    assert isinstance(plugin, _Shipment)
    return plugin.job.run([Trial(*trial) for trial in trials])


def run_on_cluster(job: Job, chunks: list[list[Trial]], address: str) -> Iterator[Finished]:
    try:
        if Path(address).is_file():
            address = json.loads(Path(address).read_text())["address"]
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Start one, and give the "
            "address that it prints, or its --scheduler-file."
        ) from None
    name = f"rocpanel-{uuid.uuid4().hex}"
    with client:
        client.register_plugin(_Shipment(job), name=name)
        plain = [[tuple(trial) for trial in chunk] for chunk in chunks]
        futures = client.map(_run_chunk, plain, shipment=name, version=__version__, pure=False)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
                future.release()
        except (CancelledError, KilledWorker) as error:
            raise InputError(
                f"The cluster at {address} lost work that it could not redo ({error}). Check "
                "that its scheduler is running, and that its workers have enough memory."
            ) from None
        finally:
            if client.status == "running":
                client.cancel(futures)
                client.unregister_worker_plugin(name)
