"""Making an exported graph small and quick, while each parameter stays in it under its torch name."""

from collections.abc import Collection

import numpy as np
import onnx
from onnx import numpy_helper
from onnxscript import optimizer

HALF = ".half"


def halved(model: onnx.ModelProto, parameters: Collection[str]) -> onnx.ModelProto:
    """With parameters in half precision, behind casts that the runtime folds away when it loads."""
    for tensor in model.graph.initializer:
        if (name := tensor.name) in parameters:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + HALF))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model


def simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """Parameters pass for inputs meanwhile, or the optimiser would fold them into nameless constants."""
    stored = [tensor for tensor in model.graph.initializer if tensor.name.endswith(HALF)]
    count = len(model.graph.input)
    for tensor in stored:
        model.graph.input.append(onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
        model.graph.initializer.remove(tensor)
    model = optimizer.optimize(model)
    graph = model.graph
    del graph.input[count:]
    graph.initializer.extend(stored)
    # The exporter's notes hold source paths, and outweigh the graph.
    for noted in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *graph.value_info):
        noted.ClearField("metadata_props")
    return model
