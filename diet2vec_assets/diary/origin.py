"""Where a home's data came from."""

from diet2vec_assets.store.builds import Builds


def is_simulated(builds: Builds) -> bool:
    """Whether this is the demo, be it a new home's own or the files of `diet2vec demo`."""
    if "entries" in builds and builds["entries"].made_with.settings.get("paths") == []:
        return True
    users = builds.get("users")
    if users is None or users.report.skipped or not users.is_whole():
        return False
    return "simulated_way_of_eating" in users.scan("users").collect_schema()
