"""Fails unless CuPy loads its libraries and compiles a kernel against its headers, without a GPU."""

import importlib

# Imported by name, since type checkers run where CuPy is not installed.
core = importlib.import_module("cupy._core.core")
nvrtc = importlib.import_module("cupy_backends.cuda.libs.nvrtc")

for library in ("cublas", "curand"):
    importlib.import_module(f"cupy_backends.cuda.libs.{library}")

KERNEL = """
#include <cupy/carray.cuh>
#include <cupy/complex.cuh>
#include <cupy/float16.cuh>
extern "C" __global__ void twice(float16 *x) { x[0] = 2.0f * float(x[0]); }
"""
program = nvrtc.createProgram(KERNEL, "twice.cu", [], [])
try:
    nvrtc.compileProgram(program, (*core.assemble_cupy_compiler_options(()), "-arch=sm_75"))
finally:
    print(nvrtc.getProgramLog(program))
if b"twice" not in nvrtc.getCUBIN(program):
    raise SystemExit("the compiled kernel lacks its function")
