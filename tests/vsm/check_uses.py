"""Compares what passes declare with what their shaders touch, and prints each difference.

The input has a JSON line for each dispatch, from test_passes.c. Each module is specialized and optimized, so that only
the code that can run is left. Every load, store and atomic through an address is then traced back to the uniform that
the address came from, and that uniform's name is the resource's.
"""
import collections
import concurrent.futures
import functools
import json
import re
import subprocess
import sys

# The uniforms, and the members of Control, that go by another name than their resource.
RENAMED = {
    "table_storage": ["page_tables", "flag_pyramids", "request_bits", "receiver_masks"],
    "samples": ["cameras.dynamic_layer"],
    "true_pairs": ["cameras.queue_items"],
    "true_pair_count": ["cameras.queue_items"],
    "decisions": ["pages"],
    "memories": ["states"],
    "overall": ["states"],
    "list_lengths": ["lists"],
    "marked_by": ["active_marking"],
    "drawn_by": ["active_drawing"],
}
# What the host uploads, and no pass may change.
UPLOADS = set(
    """maps map_moves table_clears table_moves invalidations cached_maps updates new_states members stale_chunks
    pose_jobs joints morph_weights local_lights emitters palette changes next_ticks configurations
    policy_configurations lights still_instances moving_instances tree_changes refit_jobs map_lights levels""".split()
)
# The workings of queues and halts, which the graph itself looks after.
WORKINGS = {"halt", "halted_step", "queue_dispatches", "queue_rows", "control"}
# Vulkan reads the first three, as indirect arguments, rather than the shader. The last is reached under other names.
INDIRECT = {"active_marking", "active_drawing", "hardware_draws", "reused_storage"}
ARITHMETIC = {"OpIAdd": int.__add__, "OpIMul": int.__mul__}
PASSING_ON = {"OpBitcast", "OpCopyObject", "OpCopyLogical", "OpConvertUToPtr"}


class Module:
    def __init__(self, path, variant):
        options = ["--set-spec-const-default-value", f"0:{variant} 1:64", "--freeze-spec-const"]
        options += ["--fold-spec-const-op-composite", "-O", "--target-env=vulkan1.2", "--scalar-block-layout"]
        code = subprocess.check_output(["spirv-opt", *options, path, "-o", "-"])
        text = subprocess.check_output(["spirv-dis", "--raw-id", "--no-header"], input=code).decode()
        self.instructions, self.definitions, self.member_names = [], {}, {}
        self.stored = collections.defaultdict(list)
        for line in text.splitlines():
            words = line.split()
            if words[1:2] == ["="]:
                self.definitions[words[0]] = words = words[2:]
            self.instructions.append(words)
            if words[0] == "OpMemberName":
                self.member_names[words[1], int(words[2])] = words[3].strip('"')
        for words in self.instructions:
            if words[0] == "OpStore":
                self.stored[self.place(words[1])[0]].append(words[2])

    def place(self, pointer):
        """The pointer that a chain of accesses starts from, and its indices."""
        words = self.definitions[pointer]
        if words[0] != "OpAccessChain":
            return pointer, []
        base, indices = self.place(words[2])
        return base, indices + words[3:]

    def pointer_type(self, pointer):
        """Its storage class, and what it points to."""
        return self.definitions[self.definitions[pointer][1]][1:]


class Trace:
    """What one dispatch does with a module."""

    def __init__(self, module, dispatch):
        self.module = module
        self.arguments = {
            "round": dispatch["round"],
            "index": dispatch["index"],
            "queue": dispatch["queue"],
            "counter_base": 0,
            "counter_stride": 0,
        }

    def values(self, number, seen=()):
        """The values that a number can have, or None if they are not known."""
        if isinstance(number, int):
            return {number}
        op, _, *operands = self.module.definitions[number]
        if op == "OpConstant":
            return {int(operands[0])}
        if op == "OpLoad" and self.module.pointer_type(operands[0])[0] == "PushConstant":
            name = self.path_to(operands[0])[1][-1]
            return {self.arguments[name]} if name in self.arguments else None
        inputs = {"OpSelect": operands[1:], "OpPhi": operands[::2]}.get(op, operands)
        if number in seen or op not in {*ARITHMETIC, *PASSING_ON, "OpSelect", "OpPhi"}:
            return None
        sets = [self.values(other, (*seen, number)) for other in inputs]
        if op == "OpIMul" and {0} in sets:
            return {0}
        if None in sets:
            return None
        return {ARITHMETIC[op](a, b) for a in sets[0] for b in sets[1]} if op in ARITHMETIC else set().union(*sets)

    def descend(self, kind, path, indices):
        """Follows indices into a type. A path has members' names, and for arrays the set of possible indices."""
        for index in indices:
            words = self.module.definitions[kind]
            values = self.values(index)
            if words[0] == "OpTypeStruct":
                member = min(values)
                kind, path = words[1 + member], (*path, self.module.member_names[kind, member])
            else:
                kind, path = words[1], (*path, values and frozenset(values))
        return kind, path

    def path_to(self, pointer):
        base, indices = self.module.place(pointer)
        return self.descend(self.module.pointer_type(base)[1], (), indices)

    def origins(self, value, seen=()):
        """The uniforms that a value may be a copy of, each as its type and path."""
        op, *words = self.module.definitions[value]
        follow = functools.partial(self.origins, seen=(*seen, value))
        if value in seen:
            return set()
        if op == "OpLoad" and self.module.pointer_type(words[1])[0] in ("Uniform", "PushConstant"):
            return {self.path_to(words[1])}
        if op == "OpLoad":
            return set().union(*map(follow, self.module.stored[self.module.place(words[1])[0]]))
        if op == "OpCompositeExtract":
            return {self.descend(*origin, map(int, words[2:])) for origin in follow(words[1])}
        sources = {"OpSelect": words[2:], "OpPhi": words[1::2], "OpCompositeConstruct": words[1:]}.get(op)
        return set().union(*map(follow, sources or (words[1:2] if op in PASSING_ON else [])))

    def names(self, pointer):
        """What an access may touch."""
        origins = self.origins(self.module.place(pointer)[0])
        assert origins, "an address comes from no uniform"
        for _, path in origins:
            last = max(i for i, part in enumerate(path) if isinstance(part, str))
            name, index = path[last], path[last + 1 :]
            inside = self.path_to(pointer)[1]
            if name == "control" and len(inside) > 2:
                name, index = inside[2], inside[3:]
            if name == "counters":
                yield from [f"counter {counter}" for counter in index[0] or ["of a cause"]]
            elif name in ("queue_items", "queue_counts", "bin_counts"):
                yield from [f"{name.replace('queue_counts', 'queue_items')}[{i}]" for i in index[0]]
            else:
                yield from RENAMED.get(name, [re.sub("^fresh_", "fresh.", name)])

    def is_zero(self, value):
        op, _, *operands = self.module.definitions[value]
        return (
            op == "OpConstantNull"
            or operands == ["0"]
            or op == "OpConstantComposite"
            and all(map(self.is_zero, operands))
        )

    def accesses(self):
        for words in self.module.instructions:
            if words[0] not in ("OpLoad", "OpStore") and not words[0].startswith("OpAtomic"):
                continue
            pointer = words[1 if words[0] == "OpStore" else 2]
            storage = self.module.pointer_type(pointer)[0]
            if storage == "Uniform" and "queue_capacity" in self.path_to(pointer)[1]:
                yield from [("appends to", f"queue_items[{queue}]") for queue in self.path_to(pointer)[1][-1]]
            if storage == "PhysicalStorageBuffer":
                zero = words[0] == "OpStore" and self.is_zero(words[2])
                kind = "zeroes" if zero else {"OpLoad": "loads", "OpStore": "stores to"}.get(words[0], "has atomics on")
                yield from [(kind, name) for name in self.names(pointer)]


def may_mean(name, resource, own_set):
    scope, short = resource.split(".")
    is_of_scene = short in ("instances", "before", "revealed", "chunks", "geometry")
    return (
        name in (resource, resource.split("[")[0])
        or name == short
        and (scope == own_set or is_of_scene or scope not in ("cameras", "pools", "fresh"))
    )


def differences(dispatch, accesses, touched):
    own_set = dispatch["set"].split(".")[0]
    allowed = {
        "loads": ["reads", "adds", "fills"],
        "stores to": ["writes"],
        "zeroes": ["writes", "clears"],
        "has atomics on": ["writes", "adds", "fills"],
        "appends to": ["adds", "fills"],
    }
    counters = {f"counter {number}" for number in dispatch["counts"].values()}
    if sum(name.startswith("causes.") for name in dispatch["counts"]) > 1:
        counters.add("counter of a cause")
    for kind, name in accesses:
        if name.startswith("counter "):
            if name not in counters:
                yield f"counts {name}"
            continue
        lists = allowed[kind] + allowed["appends to"] * (("appends to", name) in accesses)
        declared = [resource for key in lists for resource in dispatch[key] if may_mean(name, resource, own_set)]
        touched.update(resource.split(".")[1] for resource in declared)
        if not declared and name not in WORKINGS and not (kind == "loads" and name in UPLOADS):
            yield f"{kind} {name if '.' in name else own_set + '.' + name}"


def main():
    dispatches = [json.loads(line) for line in sorted(set(open(sys.argv[1])))]
    keys = sorted({(path, dispatch["variant"]) for dispatch in dispatches for path in dispatch["modules"]})
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        modules = dict(zip(keys, pool.map(lambda key: Module(*key), keys)))
    found, touched, declared = set(), collections.defaultdict(set), collections.defaultdict(set)
    for dispatch in dispatches:
        shader = dispatch["shader"]
        traces = [Trace(modules[path, dispatch["variant"]], dispatch) for path in dispatch["modules"]]
        if shader == "raster/hardware":  # it draws from the queue after its own too
            traces.append(Trace(traces[0].module, {**dispatch, "index": dispatch["index"] + 1}))
        accesses = {access for trace in traces for access in trace.accesses()}
        found.update(
            f"{shader} {text}, which is not declared" for text in differences(dispatch, accesses, touched[shader])
        )
        for key in ("reads", "writes", "clears", "adds", "fills"):
            declared[shader].update(resource.split(".")[1] for resource in dispatch[key])
    for shader in declared:
        found.update(
            f"{shader} declares {name}, and never touches it" for name in declared[shader] - touched[shader] - INDIRECT
        )
    sys.stdout.writelines(f"{line}\n" for line in sorted(found))


main()
