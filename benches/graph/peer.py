"""Times LangGraph on the graphs of src/main.rs, and prints the seconds for each run as JSON."""

import asyncio
import json
import operator
import statistics
import time
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send


class Count(TypedDict):
    count: int


class Items(TypedDict):
    items: list[int]
    results: Annotated[list[int], operator.add]


def node(function: Callable[[Any], Any], is_async: bool) -> Any:
    async def awaitable(state: Any) -> Any:
        return function(state)

    return awaitable if is_async else function


def increment(state: Count) -> Count:
    return {"count": state["count"] + 1}


def chain(length: int, is_async: bool) -> Any:
    graph = StateGraph(Count)
    graph.add_sequence([(str(n), node(increment, is_async)) for n in range(length)])
    return graph.add_edge(START, "0").add_edge(str(length - 1), END).compile()


def cycle(turns: int, is_async: bool) -> Any:
    again = node(lambda state: "turn" if state["count"] < turns else END, is_async)
    graph = StateGraph(Count).add_node("turn", node(increment, is_async))
    graph.add_edge(START, "turn")
    return graph.add_conditional_edges("turn", again, ["turn", END]).compile()


def fan_out(_: int, is_async: bool) -> Any:
    split = node(lambda state: [Send("each", n) for n in state["items"]], is_async)
    graph = StateGraph(Items)
    graph.add_node("each", node(lambda item: {"results": [item * 2]}, is_async))
    return graph.add_conditional_edges(START, split).add_edge("each", END).compile()


def median(run: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times) < 0.5:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def fastest(build: Callable[[int, bool], Any], size: int, state: object) -> float:
    """The better of LangGraph's blocking and async interfaces."""
    blocking, awaited = build(size, False), build(size, True)
    with asyncio.Runner() as runner:
        return min(
            median(lambda: blocking.invoke(state)),
            median(lambda: runner.run(awaited.ainvoke(state))),
        )


def main() -> None:
    zero = {"count": 0}
    figures = {f"chain {n}": fastest(chain, n, zero) for n in (10, 100)}
    for n in (10, 1000):
        figures[f"loop {n}"] = fastest(cycle, n, zero)
        figures[f"fan-out {n}"] = fastest(fan_out, n, {"items": list(range(n))})
    streamed = chain(100, False)
    figures["streamed chain 100"] = median(lambda: list(streamed.stream(zero)))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
