"""`python -m yeeflow.solver.probe` prints the back ends that work here, as one JSON line."""

from yeeflow.schemas.processes import claim_stdout, send

if __name__ == "__main__":
    wire = claim_stdout()

    from yeeflow.solver.devices import probe

    send(wire, {"devices": probe()})
