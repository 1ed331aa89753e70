"""ResNet-18 up to its third stage, with batch normalisation frozen into each convolution."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

PRETRAINED = "timm/resnet18.a1_in1k"


class Conv(nn.Module):
    """The gain stays apart from the weights so that one learning rate suits every channel."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        self.stride, self.padding = stride, kernel // 2
        self.weight = nn.Parameter(torch.randn(outputs, inputs, kernel, kernel) / (inputs * kernel**2) ** 0.5)
        self.gain = nn.Parameter(torch.ones(outputs, 1, 1, 1), requires_grad=False)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, maps: Tensor) -> Tensor:
        return functional.conv2d(maps, self.weight * self.gain, self.bias, self.stride, self.padding)

    @torch.no_grad()
    def adopt(self, state: dict[str, Tensor], conv: str, norm: str) -> None:
        weight = state[f"{conv}.weight"]
        gain = state[f"{norm}.weight"] / (state[f"{norm}.running_var"] + 1e-5).sqrt()
        spread = (weight[0].numel() * weight.square().mean((1, 2, 3))).sqrt().clamp(min=1e-8)
        self.weight.copy_(weight / spread[:, None, None, None])
        self.gain.copy_((gain * spread)[:, None, None, None])
        self.bias.copy_(state[f"{norm}.bias"] - gain * state[f"{norm}.running_mean"])


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first, self.second = Conv(inputs, outputs, 3, stride), Conv(outputs, outputs, 3, 1)
        self.skip = Conv(inputs, outputs, 1, stride) if stride > 1 else None

    def forward(self, maps: Tensor) -> Tensor:
        return (self.second(self.first(maps).relu_()) + (maps if self.skip is None else self.skip(maps))).relu_()


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = Conv(3, 64, 7, 2)
        widths = [(64, 64), (64, 64), (64, 128), (128, 128), (128, 256), (256, 256)]
        self.blocks = nn.ModuleList(Block(*pair) for pair in widths)

    def forward(self, image: Tensor) -> list[Tensor]:
        """Maps at strides 2, 4, 8 and 16."""
        stages = [self.stem(image).relu_()]
        maps = functional.max_pool2d(stages[0], 3, 2, 1)
        for index, block in enumerate(self.blocks):
            maps = block(maps)
            if index % 2:
                stages.append(maps)
        return stages

    def load_pretrained(self) -> None:
        state = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        self.stem.adopt(state, "conv1", "bn1")
        for index, block in enumerate(self.blocks):
            assert isinstance(block, Block)
            name = f"layer{index // 2 + 1}.{index % 2}"
            block.first.adopt(state, f"{name}.conv1", f"{name}.bn1")
            block.second.adopt(state, f"{name}.conv2", f"{name}.bn2")
            if block.skip is not None:
                block.skip.adopt(state, f"{name}.downsample.0", f"{name}.downsample.1")
