"""Tool search: recall at 5 on three public sets, and the tokens saved on GitHub's list.

`--keywords` leaves out the embeddings, which need the extra and a download.
"""

import asyncio
import json
import sys
from statistics import mean

from harness import data, verdict

from toolhone.core.tokens import count_tokens
from toolhone.core.toolfiles import read_tools
from toolhone.core.tools import ToolSpec
from toolhone.sources import open_source
from toolhone.toolset.ranking import Ranking
from toolhone.toolset.search import Searchable

TARGETS = {"keywords": 0.62, "embeddings": 0.75}


def records(name):
    return [json.loads(line) for line in data(f"selection/{name}").read_bytes().splitlines()]


def metatool():
    tools = json.loads(data("selection/metatool_tools.json").read_bytes())["tools"]
    cases = [(case["query"], {case["tool"]}) for case in records("metatool_queries.jsonl")]
    return [ToolSpec(tool) for tool in tools], cases


def bfcl():
    """Every question is asked of the functions of all questions together."""
    tools, cases = {}, []
    for case in records("bfcl_multiple.jsonl"):
        for function in case["function"]:
            tools.setdefault(function["name"], function | {"inputSchema": function["parameters"]})
        cases.append((case["question"][0][0]["content"], set(case["ground_truth"][0])))
    return [ToolSpec(tool) for tool in tools.values()], cases


def livemcpbench():
    """One search with the whole task, which may need more than five tools."""
    index = json.loads(data("servers_index.json").read_bytes())
    servers = [name for name, about in index.items() if "LiveMCPBench" in about["source"]]
    tools = [tool for name in servers for tool in read_tools(data(f"servers/{name}.json"))]
    tasks = records("livemcpbench_tasks.jsonl")
    cases = [(task["query"], set(task["tools"]) - set(task["unresolved"])) for task in tasks]
    return tools, [(query, wanted) for query, wanted in cases if wanted]


def recall(tools, cases, method):
    ranking = Ranking(tools, method)
    return mean(
        len(wanted & {tool.name for tool in ranking.best(query, 5)}) / len(wanted)
        for query, wanted in cases
    )


async def savings():
    """The share saved by the short list plus one search, for a search for each tool in turn."""
    async with open_source(data("servers/github.json")) as github:
        everything, searchable = await github.list_tools(), Searchable(github)
        whole = sum(tool.tokens for tool in everything)
        short = sum(tool.tokens for tool in await searchable.list_tools())
        queries = [{"query": tool.name.replace("_", " ")} for tool in everything]
        found = [count_tokens((await searchable.call("search_tools", q)).text) for q in queries]
    print(f"GitHub: {len(everything)} tools, {whole:,} tokens; with search {short}, and a search")
    print(f"  returns {mean(found):,.0f} on average and {max(found):,} at most")
    print(f"  saved by the dearest search: {1 - (short + max(found)) / whole:.3f}")
    return 1 - (short + mean(found)) / whole


def main():
    held = [verdict("saved on GitHub's list", asyncio.run(savings()), at_least=0.85)]
    for method in ["keywords"] if "--keywords" in sys.argv else TARGETS:
        for load in (metatool, bfcl, livemcpbench):
            tools, cases = load()
            label = f"{method}, {load.__name__} ({len(tools)} tools, {len(cases):,} queries)"
            value = recall(tools, cases, method)
            if load is metatool:
                held.append(verdict(label, value, at_least=TARGETS[method]))
            else:
                print(f"{label}: {value:.3g}")
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
