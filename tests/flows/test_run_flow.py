"""What Prefect gets to see of a flow's arguments."""

from uuid import uuid4

from prefect.futures import PrefectDistributedFuture
from prefect.utilities.annotations import quote

from tests.flows.jobs import new_slab
from yeeflow.flows.run_flow import _closed


def test_a_dict_is_closed_to_prefect_unless_it_holds_a_future():
    assert isinstance(_closed(new_slab()), quote)
    waiting = new_slab() | {"structures": [PrefectDistributedFuture(uuid4())]}
    assert _closed(waiting) is waiting
