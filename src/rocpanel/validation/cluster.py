"""Running trials on a Dask cluster."""

import uuid
from collections.abc import Iterator

from rocpanel.errors import InputError
from rocpanel.validation.job import Job, Trial
from rocpanel.validation.journal import Finished

try:
    from distributed import Client, WorkerPlugin, as_completed, get_worker
except ImportError:
    raise InputError("A cluster needs Dask: install rocpanel with its [dask] extra.") from None


class _Shipment(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, also to one that replaces a lost one."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _run_chunk(trials: list[tuple[int, ...]], shipment: str) -> Finished:
    plugin = get_worker().plugins[shipment]
    assert isinstance(plugin, _Shipment)
    return plugin.job.run([Trial(*trial) for trial in trials])


def run_on_cluster(job: Job, chunks: list[list[Trial]], address: str) -> Iterator[Finished]:
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Start one, and give the "
            "address that it prints."
        ) from None
    name = f"rocpanel-{uuid.uuid4().hex}"
    with client:
        client.register_plugin(_Shipment(job), name=name)
        plain = [[tuple(trial) for trial in chunk] for chunk in chunks]
        futures = client.map(_run_chunk, plain, shipment=name, pure=False)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
                future.release()
        finally:
            client.cancel(futures)
            client.unregister_worker_plugin(name)
