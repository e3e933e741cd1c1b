"""A hint to the processor, which Numba has no function for."""

from functools import cache
from typing import Any


def prefetch(array: Any, index: int) -> None:
    """In compiled code, says that `array[index]` will be needed soon. Any index is safe."""


@cache
def teach_numba() -> None:
    import numba.extending
    from llvmlite import ir

    extending: Any = numba.extending

    @extending.intrinsic
    def instruction(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            data = context.make_array(array)(context, builder, values[0]).data
            address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
            arguments = [address, *map(ir.IntType(32), (1, 3, 1))]  # for writing, into every cache, as data
            kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
            builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), arguments)

        return numba.void(array, numba.int64), emit

    implement = extending.overload(prefetch, jit_options={"_nrt": False})
    implement(lambda array, index: lambda array, index: instruction(array, index))
