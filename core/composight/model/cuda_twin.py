"""Rewrites an int8 graph for CUDA, which lacks the integer operator."""

from pathlib import Path


def float_products(path: Path) -> bytes:
    """The graph with the same int8 weights, which are expanded to floats once, at loading."""
    import onnx  # Slow to import, and only a GPU needs it.

    model = onnx.load(path)
    nodes, make = list(model.graph.node), onnx.helper.make_node
    makers = {name: node for node in nodes for name in node.output}
    users = {name: node for node in nodes for name in node.input}
    replacements = {}
    for product in (node for node in nodes if node.op_type == "DynamicQuantizeMatMul"):
        # Tokens are divided by their sizes before it and multiplied after. Floats need neither.
        (scaled, integers, scales), name = product.input, product.output[0]
        x, y = makers[scaled].input[0], users[name].output[0]
        replacements[y] = [
            make("Cast", [integers], [f"{name}_cast"], to=onnx.TensorProto.FLOAT),
            make("Mul", [f"{name}_cast", scales], [f"{name}_weight"]),
            make("MatMul", [x, f"{name}_weight"], [y]),
        ]
    rewritten = [new for node in nodes for new in replacements.get(node.output[0], [node])]
    needed, kept = {output.name for output in model.graph.output}, []
    for node in reversed(rewritten):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    del model.graph.node[:]
    model.graph.node.extend(reversed(kept))
    graph: bytes = model.SerializeToString()
    return graph
