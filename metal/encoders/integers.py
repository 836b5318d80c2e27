"""An encoder's linear layers in 8-bit integers, which ONNX Runtime multiplies.

Each piece has a scale of its own, so its result does not depend on what else is in the batch.
"""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn

from metal.inference.sessions import session

OPSET = 23
# Without VNNI, two products are summed in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT = 63
_ROWS_PER_THREAD = 256  # so that the function's steps stay in the CPU's cache
_PARTS = ("damping", "weights", "scales", "bias")
_IMPORTS = f'opset_import: ["": {OPSET}, "com.microsoft": 1, "metal": 1]'
FUNCTION = f"""
<domain: "metal", {_IMPORTS}>
IntegerLinear (inputs, damping, weights, scales, bias) => (outputs) {{
    last = Constant <value = int64[1] {{-1}}> ()
    least = Constant <value = float {{1e-12}}> ()
    step = Constant <value = float {{{1 / 127}}}> ()
    zero = Constant <value = uint8 {{128}}> ()
    rows = Mul(inputs, damping)
    highest = ReduceMax <keepdims = 0> (rows, last)
    lowest = ReduceMin <keepdims = 0> (rows, last)
    deepest = Neg(lowest)
    peaks = Max(highest, deepest, least)
    steps = Mul(peaks, step)
    count = Shape(peaks)
    zeros = Expand(zero, count)
    whole = QuantizeLinear <axis = 0> (rows, steps, zeros)
    products = com.microsoft.MatMulIntegerToFloat(whole, weights, step, scales, zero)
    column = Unsqueeze(peaks, last)
    scaled = Mul(products, column)
    outputs = Add(scaled, bias)
}}"""
_MODEL = f"""
<ir_version: 11, {_IMPORTS}>
linear (float[N, K] inputs, float[K] damping, int8[K, M] weights, float[M] scales, float[M] bias)
=> (float[N, M] outputs) {{ outputs = metal.IntegerLinear(inputs, damping, weights, scales, bias) }}
{FUNCTION}"""


def has_integers(device: torch.device) -> bool:
    return device.type == "cpu" and find_spec("onnxruntime") is not None


def damping_of(layer: nn.Linear, peaks: Tensor) -> Tensor:
    """[inputs] `peaks` are the largest inputs in a sample, by dimension.

    A few are far above the rest, so half of that moves into the weights (Xiao et al. 2023).
    """
    return (layer.weight.detach().abs().amax(0).clamp(min=1e-5) / peaks.clamp(min=1e-5)).sqrt()


class IntegerLinear(nn.Module):
    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach() / (damping := damping_of(layer, peaks))
        scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        whole = weight.div_(scales[:, None]).round_().to(torch.int8).T.contiguous()
        for name, one in zip(_PARTS, (damping, whole, scales, layer.bias.detach()), strict=True):
            self.register_buffer(name, one)

    def forward(self, inputs: Tensor) -> Tensor:
        parts = {name: self.get_buffer(name) for name in _PARTS}
        shape = (*inputs.shape[:-1], len(parts["bias"]))
        inputs = inputs.flatten(0, -2)
        if torch.compiler.is_exporting():
            given, flat = [inputs, *parts.values()], (inputs.shape[0], shape[-1])
            return torch.onnx.ops.symbolic(
                "metal::IntegerLinear", given, dtype=torch.float32, shape=flat, version=1
            ).view(shape)
        threads, arrays = torch.get_num_threads(), {k: v.numpy() for k, v in parts.items()}
        outputs = [
            torch.from_numpy(_session(threads).run(None, {"inputs": rows.numpy(), **arrays})[0])
            for rows in inputs.split(_ROWS_PER_THREAD * threads)
        ]
        return torch.cat(outputs).view(shape)


@cache
def _session(threads: int) -> Any:
    """One serves all layers, since each has a pool of threads."""
    from onnx.parser import parse_model

    return session(parse_model(_MODEL).SerializeToString(), threads)


@torch.no_grad()
def to_integers(layers: nn.Module, read_sample: Callable[[], object]) -> None:
    """Replace each linear layer that `read_sample` runs."""
    peaks: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[layer] = inputs[0].flatten(0, -2).abs().amax(0)

    linear = {name: one for name, one in layers.named_modules() if isinstance(one, nn.Linear)}
    for layer in linear.values():
        layer.register_forward_pre_hook(note)
    read_sample()
    for name, layer in linear.items():
        layers.set_submodule(name, IntegerLinear(layer, peaks[layer]))
