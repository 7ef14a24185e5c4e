"""A set of assets, and which of their builds belong together."""

from collections.abc import Collection, Iterable

from diet2vec_assets.errors import Refusal
from diet2vec_assets.stages.asset import Asset
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.store.builds import Build, Builds


class Graph(dict[str, Asset]):
    """Assets by name, in an order in which they can be built. A parent need not be among them."""

    def __init__(self, assets: Iterable[Asset]) -> None:
        super().__init__((asset.name, asset) for asset in assets)
        self.hierarchy = [name for name, asset in self.items() if asset.in_hierarchy]
        self.features = [name for name in self if name not in self.hierarchy]
        self.always = [name for name, asset in self.items() if asset.in_hierarchy or asset.always]

    def downstream(self, names: Iterable[str], *, optional: bool = True) -> list[str]:
        """These assets and all that use them."""
        found = set(names)
        for name, asset in self.items():
            if not found.isdisjoint(asset.parents if optional else asset.inputs):
                found.add(name)
        return [name for name in self if name in found]

    def upstream(self, names: Iterable[str], kept: Collection[str]) -> list[str]:
        """These assets and all that they use. Of optional inputs, only the `kept` ones count."""
        found = set(names)
        for name, asset in reversed(self.items()):
            if name in found:
                found.update(asset.inputs, (parent for parent in asset.optional if parent in kept))
        return [name for name in self if name in found]

    def models_above(self, name: str) -> list[str]:
        return [above for above in self.upstream(self[name].parents, ()) if self[above].trained]

    def select(self, terms: Iterable[str], kept: Collection[str]) -> list[str]:
        """Names of assets or groups. A trailing + or * adds the `kept` assets downstream."""
        found: set[str] = set()
        for term in " ".join(terms).replace(",", " ").split():
            word = term.rstrip("+*")
            named = [name for name, asset in self.items() if word in ("", asset.group)]
            named = [word] if word in self else named
            if not named:
                groups = ", ".join(dict.fromkeys(asset.group for asset in self.values()))
                raise Refusal(
                    f"There is no asset or group named {word!r}. The groups are: {groups}. "
                    f"The assets are: {', '.join(self)}."
                )
            found.update(named, () if word == term else {*self.downstream(named)} & {*kept})
        return [name for name in self if name in found]

    def input_versions(self, name: str, builds: Builds) -> dict[str, str]:
        """The versions that a build must agree with. A model ignores changes in the data alone."""
        present = [parent for parent in self[name].parents if parent in builds]
        if not self[name].trained:
            return {parent: builds[parent].version for parent in present}
        models = {m: builds[m].version for m in self.models_above(name) if m in builds}
        skipped = {parent: "skipped" for parent in present if builds[parent].report.skipped}
        foods = {"foods": FoodFacts.of(builds["foods"]).food_set} if "foods" in builds else {}
        return models | skipped | foods

    def consistent(self, builds: Builds) -> dict[str, Build]:
        """The builds that were made from one another. The graph must hold the hierarchy."""
        kept: dict[str, Build] = {}
        for name in self.hierarchy:
            build = builds.get(name)
            has_inputs = all(parent in kept for parent in self[name].inputs)
            if build and has_inputs and build.inputs == self.input_versions(name, kept):
                kept |= {name: build} if build.is_whole() else {}
        features = {name: build for name, build in builds.items() if name not in self.hierarchy}
        return _without_outdated(kept | features, features)

    def usable(self, name: str, builds: Builds) -> Builds:
        """The builds, less those of features that are too old for this asset to take as inputs."""
        if set(self.features).isdisjoint(self[name].optional):
            return builds
        return _without_outdated(builds, self.features)


def _without_outdated(builds: Builds, features: Collection[str]) -> dict[str, Build]:
    """Leaves out each of these features that is not whole, or was made from other builds."""
    kept = {name: b for name, b in builds.items() if name not in features or b.is_whole()}
    while outdated := [
        name
        for name in kept.keys() & features
        if any(p not in kept or kept[p].version != made for p, made in kept[name].inputs.items())
    ]:
        kept = {name: build for name, build in kept.items() if name not in outdated}
    return kept
