"""A register of 32-bit floats as one value in numba.

LLVM maps the type onto whatever vector registers the processor has. Plain loops will not do for the
trainer: its rows may overlap, so the compiler could keep nothing in registers from one step to the next.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# The kernels keep fifteen values in registers, and run at half speed if those do not fit.
WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
CACHE_LINE = 16  # floats

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)

Lowering = tuple[Any, Callable[..., Any]]


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **flags)


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Lowering:
    """The lanes at an index of a flat float32 array. Bounds are not checked."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(array, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, at: Any, value: Any) -> Lowering:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _LANES), lower


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Lowering:
    """Start bringing those lanes into the cache."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        for_writing, keep_close, is_data = _INT(1), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_writing, keep_close, is_data)

    return types.void(array, types.intp), lower


@intrinsic
def spread(typing: Any, value: Any) -> Lowering:
    """The same value in every lane."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)([0] * WIDTH))

    return _LANES(types.float32), lower


@intrinsic
def add(typing: Any, first: Any, second: Any) -> Lowering:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, arguments: builder.fadd(*arguments)


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, addend: Any) -> Lowering:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{WIDTH}f32", _VECTOR, *arguments)

    return _LANES(_LANES, _LANES, _LANES), lower


@intrinsic
def store_totals(
    typing: Any, array: Any, at: Any, first: Any, second: Any, third: Any, fourth: Any
) -> Lowering:
    """The sums of four values' lanes, side by side. Summing them together shares the shuffles."""

    def pick(builder: Any, one: Any, other: Any, places: list[int]) -> Any:
        return builder.shuffle_vector(one, other, ir.VectorType(_INT, len(places))(places))

    def fold(builder: Any, one: Any, other: Any, *patterns: tuple[int, ...]) -> Any:
        """Within each four lanes, since shuffles across them are slow."""
        places = ([block + lane for block in range(0, WIDTH, 4) for lane in each] for each in patterns)
        return builder.fadd(*(pick(builder, one, other, each) for each in places))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        interleaved = (0, WIDTH, 1, WIDTH + 1), (2, WIDTH + 2, 3, WIDTH + 3)
        halves = fold(builder, *arguments[2:4], *interleaved), fold(builder, *arguments[4:6], *interleaved)
        sums = fold(builder, *halves, (0, 1, WIDTH, WIDTH + 1), (2, 3, WIDTH + 2, WIDTH + 3))
        while (half := sums.type.count // 2) >= 4:
            sums = builder.fadd(
                *(pick(builder, sums, sums, list(range(start, start + half))) for start in (0, half))
            )
        address = builder.bitcast(_address(context, builder, signature, arguments), sums.type.as_pointer())
        builder.store(sums, address, align=4)

    return types.void(array, types.intp, *[_LANES] * 4), lower
