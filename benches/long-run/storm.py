"""Solves a model of `models.game` with Storm: `storm.py MODEL SIDE bounds|exact`, where MODEL is a key of MODELS.

It prints the cost from the start, and the seconds that building and solving took. A discount is a chance of stopping.
"""

import sys
import tempfile
import time

import stormpy

WAYS = [("x", 1), ("y", 1), ("x", -1), ("y", -1)]


def command(guard: str, outcomes: list[tuple[str, str]], patience: str, label: str = "") -> str:
    updates = [f"({patience})*({odds}): {update}" for odds, update in outcomes]
    stopping = [] if patience == "1" else [f"1-{patience}: (over'=true)&(x'=0)&(y'=0)"]
    return f"[{label}] !over & {guard} -> {' + '.join(updates + stopping)};"


def module(side: int, start: int, commands: list[str], goal: str, costs: str) -> str:
    variables = f"x: [0..{side - 1}] init {start}; y: [0..{side - 1}] init {start}; over: bool init false;"
    return f'mdp module m {variables} {" ".join(commands)} endmodule label "goal" = {goal}; rewards {costs} endrewards'


def grid(side: int, patience: str) -> str:
    def step(way: int) -> str:
        axis, change = WAYS[way % 4]
        return f"({axis}'=max(0,min({side - 1},{axis}+({change}))))"

    corner = f"(x={side - 1} & y={side - 1})"
    slips = [(0, "8/10"), (1, "1/10"), (3, "1/10")]
    commands = [command(f"!{corner}", [(odds, step(way + turn)) for turn, odds in slips], patience) for way in range(4)]
    return module(side, 0, commands, f"over | {corner}", "true: 1;")


def queues(side: int) -> str:
    moves = f"(x>0 & y<{side - 1})"
    commands, costs = [], "true: floor((x+2*y)/16);"
    for a, b in [(0, 0), (0, 1), (1, 0), (1, 1)]:
        outcomes = [
            ("3/14", f"(x'=min({side - 1},x+1))"),
            (f"{2 + 3 * a}/14", f"(x'={moves}?x-1:x)&(y'={moves}?y+1:y)"),
            (f"{2 + 3 * b}/14", "(y'=max(0,y-1))"),
            (f"{7 - 3 * a - 3 * b}/14", "true"),
        ]
        commands.append(command("true", outcomes, "99/100", f"run{a}{b}"))
        costs += f" [run{a}{b}] true: {3 * a + 2 * b};"
    return module(side, side // 2, commands, "over", costs)


MODELS = {
    "grid": lambda side: grid(side, "1"),
    "discounted-grid": lambda side: grid(side, "999/1000"),
    "queues": queues,
}


def main(name: str, side: str, accuracy: str) -> None:
    start = time.perf_counter()
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as source:
        source.write(MODELS[name](int(side)))
        source.flush()
        program = stormpy.parse_prism_program(source.name)
    properties = stormpy.parse_properties('Rmin=? [F "goal"]', program)
    if accuracy == "exact":
        model, environment = stormpy.build_model[stormpy.Rational](program, properties), stormpy.environments.exact()
    else:
        model, environment = stormpy.build_model(program, properties), stormpy.environments.sound()
    result = stormpy.model_checking(model, properties[0], only_initial_states=True, environment=environment)
    print(float(result[model.initial_states[0]]), time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
