"""The page of `trace view` in Chromium: 2,000 runs, and one run of 20,000 steps.

The runs are the 200 airline runs, ten times over. Each copy's messages are made distinct, since a
page holds a repeated text once. Times are CPU time of the page's main thread, up to the next paint.
The floor is a page that holds the same data, and only parses it.
"""

import gzip
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import TOOLHONE, data, measure, verdict
from playwright.sync_api import sync_playwright

PHRASE = "payment amount does not add up"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def copies(runs, times):
    for copy in range(times):
        for run in runs:
            messages = [
                m | {"content": f"{m['content']} {copy}"}
                if m["content"] and m["role"] != "system"
                else m
                for m in run["traj"]
            ]
            yield run | {"task_id": f"{run['task_id']}-{copy}", "traj": messages}


def write_page(path, runs):
    (log := path.with_suffix(".json")).write_text(json.dumps(runs))
    cost = measure([*TOOLHONE, "trace", "view", log, "--out", path])
    size = path.stat().st_size / 1e6
    print(f"{path.stem}: {size:.1f} MB, written in {cost.cpu:.1f} s and {cost.megabytes:.0f} MB")
    return path.as_uri()


def seconds(browser, actions):
    """The median time of each action. They are taken in order, in a new tab each round."""
    times = {name: [] for name in actions}
    for _ in range(3):
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        before = 0
        for name, action in actions.items():
            action(page)
            page.evaluate(PAINTED)
            metrics = {
                m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]
            }
            times[name].append(metrics["TaskDuration"] - before)
            before = metrics["TaskDuration"]
        page.close()
    medians = {name: statistics.median(each) for name, each in times.items()}
    print("".join(f"  {name}: {1000 * each:,.0f} ms\n" for name, each in medians.items()), end="")
    return medians


def go(address):
    """As the page's own links and fields do. Playwright's clicks would add their own work."""
    return lambda page: page.evaluate("address => go(address)", address)


def main(folder, browser):
    airline = json.loads(
        gzip.decompress(data("traces/tau-bench/gpt-4o-airline.json.gz").read_bytes())
    )
    runs = list(copies(airline, 10))
    url = write_page(many := folder / "2000-runs.html", runs)
    held = re.search(r'<script id="data".*?</script>', many.read_text("utf-8"), re.S)[0]
    floor = folder / "floor.html"
    floor.write_text(f'<meta charset="utf-8">{held}<script>JSON.parse(data.text)</script>', "utf-8")
    bare = seconds(browser, {"floor": lambda page: page.goto(floor.as_uri())})["floor"]
    times = seconds(
        browser,
        {
            "load": lambda page: page.goto(url),
            "search for the phrase": go(f"#q={PHRASE}"),
            "search for `e`": go("#q=e"),
            "show all": go("#"),
            "open a run": go("#run=9-9/2&step=46"),
        },
    )
    steps = [message for run in runs for message in run["traj"][1:]][:20_000]
    url = write_page(folder / "20000-steps.html", [runs[0] | {"traj": steps, "reward": 1}])
    seconds(
        browser,
        {
            "load": lambda page: page.goto(url),
            "open it at step 15,000": go("#run=0-0/0&step=15000"),
            "search in it": go(f"#run=0-0/0&q={PHRASE}"),
        },
    )
    return all(
        [
            verdict("load / floor", times["load"] / bare, at_most=5),
            verdict("search / floor", times["search for the phrase"] / bare, at_most=1),
        ]
    )


if __name__ == "__main__":
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=quiet)
        sys.exit(not main(Path(scratch), chromium))
