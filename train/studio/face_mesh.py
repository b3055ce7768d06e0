"""Copies the face mesh's weights out of MediaPipe's own TensorFlow Lite file."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn

from ipgan.faces.mesh_net import MeshNet
from ipgan.geometry.rigid import frontal

MODEL = "mediapipe/modules/face_landmark/face_landmark_with_attention.tflite"
"""Where the file lies in the wheel of mediapipe 0.10.21."""
NOSE_TIP = 4
_FRONTAL = 0.03
"""How far from the middle of its crop the nose of a frontal face may be."""


def converted(data: bytes) -> MeshNet:
    """The network of the file `data`. Both list their weights in the order of their use."""
    import tflite

    model = tflite.Model.GetRootAsModel(data, 0)
    graph = model.Subgraphs(0)
    operators = [graph.Operators(index) for index in range(graph.OperatorsLength())]
    source = {operator.Outputs(0): operator for operator in operators}
    outputs = {graph.Tensors(i).Name().decode(): int(i) for i in graph.OutputsAsNumpy()}
    weighted = [
        getattr(tflite.BuiltinOperator, n) for n in ("CONV_2D", "DEPTHWISE_CONV_2D", "PRELU")
    ]
    seen: set[int] = set()

    def constant(index: int) -> Tensor:
        stored = graph.Tensors(source[index].Inputs(0))
        values = model.Buffers(stored.Buffer()).DataAsNumpy().view(np.float16)
        return torch.tensor(values).view(*stored.ShapeAsNumpy())

    def weights(index: int) -> list[Tensor]:
        """Those that the tensor `index` depends on, and that no earlier call gave."""
        operator: Any = source.get(index)
        if operator is None or index in seen:
            return []
        seen.add(index)
        inputs = operator.InputsAsNumpy().tolist()
        if model.OperatorCodes(operator.OpcodeIndex()).DeprecatedBuiltinCode() in weighted:
            return weights(inputs[0]) + [constant(each) for each in inputs[1:]]
        return [found for each in inputs for found in weights(each)]

    net = MeshNet()
    parts: list[tuple[nn.Module, list[str]]] = [
        (nn.Sequential(net.early, net.late, net.points), ["output_mesh_identity"]),
        (net.presence, ["conv_faceflag"]),
        (net.lips, ["output_lips"]),
        (net.eyes[0], ["output_left_eye", "output_left_iris"]),
        (net.eyes[1], ["output_right_eye", "output_right_iris"]),
    ]
    for part, names in parts:
        found = [tensor for name in names for tensor in weights(outputs[name])]
        for parameter, tensor in zip(part.parameters(), found, strict=True):
            channels_first = tensor.permute(0, 3, 1, 2) if tensor.ndim == 4 else tensor
            parameter.data.copy_(channels_first.reshape(parameter.shape))
    return net


def average_mesh(meshes: Tensor) -> Tensor:
    """The symmetric, frontal median of `meshes` [N, 468, 3], which are in crop units."""
    ahead = meshes[:, NOSE_TIP, 0].abs() < _FRONTAL
    median = frontal(meshes, meshes[ahead].mean(0)).median(0).values
    flipped = median * torch.tensor([-1, 1, 1])
    twins = linear_sum_assignment(torch.cdist(median, flipped).square())[1]
    return (median + flipped[twins]) / 2
