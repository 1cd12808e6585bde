"""What one tool did on one app, and the table that compares the tools."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Result:
    """All times are seconds since the tool was started."""

    seconds: int
    actions: list[float]
    hits: list[dict[str, Any]]
    """The proxy's lines. Each has a `time`, and a new `route`, a new `error` or new `functions` of a `script`."""
    early_exits: list[float]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text()))

    def times(self, measure: str, limit: int) -> list[float]:
        """When each action was made, or each function or route first used."""
        if measure == "actions":
            times = self.actions
        elif measure == "functions":
            times = [hit["time"] for hit in self.hits for _ in hit.get("functions", [])]
        else:
            times = [hit["time"] for hit in self.hits if "route" in hit]
        return sorted(time for time in times if time <= limit)


def print_comparison(app: str, results: dict[str, Result]) -> None:
    # Saved runs may differ in length.
    limit = min(result.seconds for result in results.values())
    sizes = {hit["script"]: hit["size"] for result in results.values() for hit in result.hits if "script" in hit}
    print(f"\n{app}: {limit} s, {sum(sizes.values()):,} functions in the scripts that were loaded")
    print(f"  {'':10}{'actions/s':>10}{'functions':>11}{'routes':>8}   functions at 10%, 25% and 50% of the time")
    for tool, result in results.items():
        functions = result.times("functions", limit)
        rate, routes = len(result.times("actions", limit)) / limit, len(result.times("routes", limit))
        earlier = "  ".join(f"{sum(time <= share * limit for time in functions):,}" for share in (0.1, 0.25, 0.5))
        print(f"  {tool:10}{rate:10.1f}{len(functions):11,}{routes:8}   {earlier}")
    for tool, result in results.items():
        if result.early_exits:
            print(f"  {tool} ended by itself, and was started again, at {result.early_exits} s")
        if errors := [hit["error"] for hit in result.hits if "error" in hit]:
            print(f"  {tool} met: {', '.join(errors)}")
        if (last := max(result.times("actions", limit), default=0)) < limit - 10:
            print(f"  {tool} made no action after {last:.0f} s")
    if "tracelode" in results and len(results) > 1:
        for measure in ("functions", "routes"):
            print(f"  {_race(measure, results, limit)}")


def _race(measure: str, results: dict[str, Result], limit: int) -> str:
    times = {tool: result.times(measure, limit) for tool, result in results.items()}
    ours = times.pop("tracelode")
    peer = max(times, key=lambda tool: len(times[tool]))
    goal = len(times[peer])
    if not goal:
        return f"{measure}: no peer reached any"
    if len(ours) < goal:
        return f"{measure}: tracelode reached {len(ours) / goal:.1%} of the {goal:,} of {peer}"
    time = ours[goal - 1]
    return f"{measure}: tracelode reached the {goal:,} of {peer} after {time:.1f} s, {time / limit:.0%} of the time"
