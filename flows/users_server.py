"""`python -m yeeflow.flows.users_server`: prints the settings of the user's Prefect server."""

from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.processes import claim_stdout, send


def main() -> None:
    wire = claim_stdout()

    from prefect.settings import get_current_settings

    from yeeflow.tasks.cluster.prefect_server import server_problem

    settings = get_current_settings()
    if settings.api.url:
        variables = settings.to_environment_variables(exclude_unset=True, include_secrets=True)
        variables.pop("PREFECT_HOME", None)  # the engine gets it as an absolute path
        # Another profile than the one in use must not add its key.
        variables["PREFECT_PROFILES_PATH"] = str(user_folder("no-profiles.toml"))
        variables.setdefault("PREFECT_CLIENT_MAX_RETRIES", "3")  # a quarter of a minute a call
        send(wire, {"settings": variables, "problem": server_problem()})
    else:
        send(wire, {"settings": {}, "problem": None})


if __name__ == "__main__":
    main()
