"""Row sweeps: memory against length, threads against time, and the commands from start to end.

python -m benchmarks.sweeps [--quick]
"""

from benchmarks.common import QUICK, best_time, print_header, print_row, print_target, run_command

ADDER = "carry = maj(a, b, c); sum = a ^ b ^ c"


def pairs(inputs):
    return " | ".join(f"x{i} & x{i + 1}" for i in range(0, inputs, 2))


def memory():
    sweep, peaks = ("--engine", "exact", "--rows", "all"), []
    run_command("verify", pairs(4), *sweep)
    print_header("`verify --engine exact --rows all`", "Seconds", "Peak MB")
    for inputs in (16, 18) if QUICK else (20, 22, 24, 26):
        seconds, megabytes = run_command("verify", pairs(inputs), *sweep)
        print_row(f"2^{inputs} rows", seconds, megabytes)
        peaks.append(megabytes)
    print_target("peak memory, longest sweep over shortest", peaks[-1] / peaks[0], at_most=1.2)


def commands():
    inputs = 12 if QUICK else 20
    print_header("Command, from start to end", "Seconds")
    for title, arguments in (
        ('`table "a & b \\| c"`', ("table", "a & b | c")),
        ("`verify` of a full adder", ("verify", ADDER)),
        (f"`table` of 2^{inputs} rows as CSV", ("table", pairs(inputs))),
    ):
        print_row(title, min(run_command(*arguments)[0] for _ in range(1 if QUICK else 3)))


def threads():
    from benchmarks.circuits import array_multiplier, random_cnf
    from logic2neuron import compile, tolerance, verify

    multiplier = array_multiplier(3 if QUICK else 10)
    cnf = compile(random_cnf(*((8, 20) if QUICK else (24, 100)), seed=1))
    small = array_multiplier(2 if QUICK else 4)
    jobs = {
        "multiplier, step": lambda n: verify(multiplier, engines="exact", threads=n),
        "CNF, step": lambda n: verify(cnf, engines="exact", rows="all", threads=n),
        "CNF, sigmoid": lambda n: verify(
            cnf, engines="exact", activation="sigmoid", rows=1 << 19, threads=n
        ),
        "Monte Carlo": lambda n: tolerance(small, samples=20 if QUICK else 200, threads=n),
    }
    ratios = {}
    print_header("Job", "One thread, s", "Two threads, s", "Ratio")
    for title, job in jobs.items():
        job(2)
        one, two = (best_time(lambda n=n, job=job: job(n), 2) for n in (1, 2))
        ratios[title] = one / two
        print_row(title, one, two, one / two)
    for title, ratio in ratios.items():
        print_target(f"two cores over one, {title}", ratio, at_least=1.7)


if __name__ == "__main__":
    # A child's peak starts from its parent's size, so this comes while the parent is small.
    memory()
    commands()
    threads()
