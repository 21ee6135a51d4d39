"""Builds `adversaries/meaning/deberta.onnx`: DeBERTa-v3-xsmall's classifier without its weights.

    pip install onnx && python training/meaning/build_graph.py model.safetensors

Each weight is an external initializer under its name in the safetensors file, which is read here
for its shapes alone. ONNX Runtime folds all that depends on weights only, so it rounds them to
8 bits and projects the relative positions once, as it loads.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

GRAPH = Path(__file__).parents[2] / "adversaries" / "meaning" / "deberta.onnx"
LAYERS, HEADS, WIDTH = 12, 6, 384
# Content to content, content to position and position to content share one scale.
SCALE = (3 * WIDTH / HEADS) ** -0.5
# Without VNNI, a CPU's sum of two 8-bit products overflows unless weights keep to 7 bits.
LARGEST_WEIGHT = 63


class Graph:
    def __init__(self, shapes: dict[str, list[int]]) -> None:
        self.shapes = shapes
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: dict[str, TensorProto] = {}

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any, dtype: type = np.int64) -> str:
        name = f"{dtype.__name__}{value}"
        self.initializers[name] = numpy_helper.from_array(np.array(value, dtype), name)
        return name

    def weight(self, name: str) -> str:
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=self.shapes[name])
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="model.safetensors")
        self.initializers[name] = tensor
        return name

    def dense(self, x: str, name: str) -> str:
        return self.op("Gemm", x, *self.parameters(name), transB=1)

    def dense_in_8_bits(self, x: str, name: str) -> str:
        weights, bias = self.parameters(name)
        weights = self.op("Transpose", weights)
        largest = self.op("ReduceMax", self.op("Abs", weights), axes=[0], keepdims=0)
        step = self.op("Div", largest, self.constant(LARGEST_WEIGHT, np.float32))
        steps = self.op(
            "Cast", self.op("Round", self.op("Div", weights, step)), to=TensorProto.INT8
        )
        return self.op("DynamicQuantizeMatMul", x, steps, step, "", bias, domain="com.microsoft")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.parameters(f"{name}.LayerNorm"), epsilon=1e-7)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain="com.microsoft")

    def heads(self, x: str, order: tuple[int, ...] = (1, 0, 2)) -> str:
        split = self.op("Reshape", x, self.constant([-1, HEADS, WIDTH // HEADS]))
        return self.op("Transpose", split, perm=order)

    def first_row(self, x: str) -> str:
        return self.op("Gather", x, self.constant([0]))

    def parameters(self, name: str) -> tuple[str, str]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")


def attention(graph: Graph, x: str, relative: str, name: str) -> str:
    op = graph.op
    query, key, value = (
        graph.heads(graph.dense_in_8_bits(x, f"{name}.{part}_proj"))
        for part in ("query", "key", "value")
    )

    def to_positions(content: str, part: str, offsets: str) -> str:
        positions = graph.heads(graph.dense(relative, f"{name}.{part}_proj"), (1, 2, 0))
        in_use = op("Slice", positions, "first", "stop", graph.constant([2]))
        return op("GatherElements", op("MatMul", content, in_use), offsets, axis=2)

    def turned(matrices: str) -> str:
        return op("Transpose", matrices, perm=(0, 2, 1))

    scores = op("Add", op("MatMul", query, turned(key)), to_positions(query, "key", "offsets"))
    scores = op("Add", scores, turned(to_positions(key, "query", "turned_offsets")))
    shares = op("Softmax", op("Mul", scores, graph.constant(SCALE, np.float32)))
    mixed = op("Transpose", op("MatMul", shares, value), perm=(1, 0, 2))
    return op("Reshape", mixed, graph.constant([-1, WIDTH]))


def build(shapes: dict[str, list[int]]) -> onnx.ModelProto:
    graph = Graph(shapes)
    op, dense = graph.op, graph.dense_in_8_bits
    graph.nodes.append(
        helper.make_node("Transpose", ["offsets"], ["turned_offsets"], perm=(0, 2, 1))
    )
    relative = graph.norm(graph.weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder")
    x = graph.norm("embeddings", "deberta.embeddings")
    for layer in range(LAYERS):
        name = f"deberta.encoder.layer.{layer}"
        mixed = attention(graph, x, relative, f"{name}.attention.self")
        if layer == LAYERS - 1:  # The classifier reads the first token alone.
            x, mixed = graph.first_row(x), graph.first_row(mixed)
        mixed = dense(mixed, f"{name}.attention.output.dense")
        x = graph.norm(op("Add", x, mixed), f"{name}.attention.output")
        wide = graph.gelu(dense(x, f"{name}.intermediate.dense"))
        x = graph.norm(op("Add", x, dense(wide, f"{name}.output.dense")), f"{name}.output")
    shares = op("Softmax", graph.dense(graph.gelu(graph.dense(x, "pooler.dense")), "classifier"))
    declare = helper.make_tensor_value_info
    inputs = [
        declare("embeddings", TensorProto.FLOAT, ["tokens", WIDTH]),
        # For each pair of tokens, its row among the relative positions from `first` to `stop`.
        declare("offsets", TensorProto.INT64, [HEADS, "tokens", "tokens"]),
        declare("first", TensorProto.INT64, [1]),
        declare("stop", TensorProto.INT64, [1]),
    ]
    outputs = [declare(shares, TensorProto.FLOAT, [1, 3])]
    whole = helper.make_graph(graph.nodes, "deberta", inputs, outputs, graph.initializers.values())
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(whole, opset_imports=opsets, ir_version=8)


if __name__ == "__main__":
    with safe_open(sys.argv[1], "numpy") as weights:
        names = weights.keys()
        model = build({name: weights.get_slice(name).get_shape() for name in names})
    GRAPH.write_bytes(model.SerializeToString())
