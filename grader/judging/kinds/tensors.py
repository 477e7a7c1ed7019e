"""PyTorch's tensors, with or without a gradient. They are judged as arrays."""

from typing import Any

from ..values import Flattener, ValueKind, inherits
from ..wording import as_code, show


class Tensor(ValueKind):
    def holds(self, cls: type) -> bool:
        return inherits(cls, "torch", "Tensor")

    def copy(self, value: Any, flattener: Flattener) -> Any:
        tensor = value.detach().cpu().to_dense().resolve_conj().resolve_neg()
        if tensor.is_floating_point() and tensor.element_size() < 4:  # numpy has no bfloat16
            tensor = tensor.float()
        return flattener.plain(tensor.numpy())

    def show(self, value: Any) -> str:
        return f"tensor({show(Flattener().plain(value))})".replace("\n", "\n       ")

    def code(self, value: Any) -> str:
        gradient = ", requires_grad=True" if value.requires_grad else ""
        if not value.numel():
            return f"torch.zeros({tuple(value.shape)}, dtype={value.dtype}{gradient})"
        return f"torch.tensor({as_code(value.tolist())}, dtype={value.dtype}{gradient})"
