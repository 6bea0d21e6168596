"""`serve_role.py TARGET` serves a Python target of any built-in role as a `--program`.

With no argument, a call's first two params are the role and the target, so that one process serves them all.
"""

import itertools
import json
import sys
from functools import cache
from types import SimpleNamespace

import numpy as np

from lemmacheck.importing import import_target
from lemmacheck.wire.json_rpc import bit_matrices

imported = cache(import_target)
functions, numbers = {}, itertools.count()


def same(value):
    return value


def bits(value):
    return None if value is None else np.array(value, np.uint8)


def function(named, read=same):
    return lambda *arguments: read(call(named["function"], arguments))


def oracle(named):
    return function(named, bits)


def code(fields):
    return SimpleNamespace(**fields | {name: oracle(fields[name]) for name in ("encode", "decode")})


def learner(named):
    return function(named, lambda hypothesis: function(hypothesis, np.array))


def rng(fields):
    return np.random.default_rng(fields["seed"])


def offered(method, *readers):
    functions[name := f"f{next(numbers)}"] = method, readers, same
    return {"function": name}


def a_function(hypothesis):
    if not callable(hypothesis):
        return hypothesis
    return offered(lambda points: hypothesis(points) if len(points) else [], bits)


def a_code(it):
    methods = {"encode": offered(it.encode, bits), "decode": offered(it.decode, bits)}
    return {"length": it.length, "radius": it.radius, **methods}


def a_learner(it):
    return {"predict": offered(it.predict, bits), "update": offered(it.update, bits, same)}


# For each role, how to read its arguments and how to write its result.
ROLES = {
    "vc_dimension": ([bits], same),
    "littlestone_dimension": ([bits], same),
    "sat_verifier": ([same, bits], same),
    "first_certificate": ([same, same], same),
    "code": ([same], a_code),
    "cert_concept": ([bits, bits, code], a_function),
    "arthur": ([bits, function, code, learner, same, bits], same),
    "sparse_learner": (
        [lambda points: bits(points) if points else np.zeros((0, 1), np.uint8), bits],
        a_function,
    ),
    "online_learner": ([same], a_learner),
    "spectrum": ([bits], same),
    "bucket_estimate": ([oracle, bits, frozenset, frozenset], same),
    "bucket_search": ([same, function, same], same),
    "heavy_coefficients": ([oracle, same, same, same, rng], same),
    "fourier_learner": ([oracle, same, same, same, same, rng], a_function),
}


def as_data(value):
    return (
        value.tolist()
        if hasattr(value, "tolist")
        else list(value)
        if hasattr(value, "__iter__")
        else float(value)
    )


def send(**message):
    print(
        json.dumps({"jsonrpc": "2.0", **message}, default=as_data, separators=",:", check_circular=False),
        file=sys.__stdout__,
        flush=True,
    )


def call(method, arguments):
    if len(arguments) == 1 and bit_matrices.is_large_matrix(arguments[0]):  # `json` would take minutes
        params = bit_matrices.to_json(arguments[0])
        print(f'{{"id": 0, "method": "{method}", "params": [{params}]}}', file=sys.__stdout__, flush=True)
    else:
        send(id=next(numbers), method=method, params=arguments)
    answer = serve()
    if "error" in answer:
        raise RuntimeError(answer["error"]["message"])
    return answer["result"]


def serve():
    """Until an answer comes."""
    for line in sys.stdin:
        message = json.loads(line, parse_constant=sys.exit)
        if "method" not in message:
            return message
        if message["method"] == "any":
            role, target, *message["params"] = message["params"]
            method, readers, write = imported(target), *ROLES[role]
        else:
            method, readers, write = functions[message["method"]]
        try:
            arguments = [read(value) for read, value in zip(readers, message["params"], strict=True)]
            send(id=message["id"], result=write(method(*arguments)))
        except Exception as error:
            declined = isinstance(error, NotImplementedError)
            send(id=message["id"], error={"code": 1 if declined else 2, "message": repr(error)})
    sys.exit()


def any_target(role, target, *arguments):
    """The same for `--python`."""
    return imported(target)(*arguments)


if __name__ == "__main__":
    sys.stdout = sys.stderr
    for target in sys.argv[1:]:
        functions |= {role: (imported(target), *ways) for role, ways in ROLES.items()}
    serve()
