"""effects.py WIDTH HEIGHT WORDS CALLS: PyTorch's side of effects.lua.

Prints "name: GPU frame" for each workload, in ms.
Each is replayed from a CUDA graph, so Python's time is left out.
"""
import statistics
import sys
import time

try:
    import torch
except ImportError:
    sys.exit("effects.py: there is no PyTorch to compare with")
if not torch.cuda.is_available():
    sys.exit("effects.py: PyTorch has no GPU")

WIDTH, HEIGHT, WORDS, CALLS = map(int, sys.argv[1:])


def measure(name, work):
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    marks = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(CALLS)]
    # The GPU is held up until all the calls are queued, so that no interval has a wait for the host in it.
    torch.cuda._sleep(50_000_000)
    for start, end in marks:
        start.record()
        graph.replay()
        end.record()
    torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(CALLS):
        graph.replay()
    torch.cuda.synchronize()
    frame = (time.perf_counter() - began) * 1e3 / CALLS
    print(f"{name}: {statistics.median(start.elapsed_time(end) for start, end in marks):.4f} {frame:.4f}")


def smooth_length(least):
    """The first length with no factor above 7, which cuFFT does best."""
    rest = least
    for prime in 2, 3, 5, 7:
        while rest % prime == 0:
            rest //= prime
    return least if rest == 1 else smooth_length(least + 1)


def measure_fft(name, side):
    """With a side of 1 nothing is padded, and the picture wraps round."""
    planes = torch.rand(1, 4, HEIGHT, WIDTH, device="cuda", dtype=torch.half)
    shape = smooth_length(HEIGHT + side - 1), smooth_length(WIDTH + side - 1)
    spectrum = torch.fft.rfft2(torch.rand(side, side, device="cuda"), s=shape, norm="forward")
    margins = side // 2, shape[1] - WIDTH - side // 2, side // 2, shape[0] - HEIGHT - side // 2

    def convolve():
        padded = torch.nn.functional.pad(planes, margins, mode="replicate") if side > 1 else planes
        whole = torch.fft.irfft2(torch.fft.rfft2(padded.float()).mul_(spectrum), s=shape, norm="forward")
        return whole[..., side - 1 : side - 1 + HEIGHT, side - 1 : side - 1 + WIDTH].half()

    measure(name, convolve)


image = torch.rand(HEIGHT, WIDTH, 4, device="cuda", dtype=torch.half)
result = torch.empty_like(image)
words = torch.randint(64, (WORDS,), device="cuda", dtype=torch.int32)
sums = torch.empty_like(words)

measure("mul", lambda: torch.mul(image, 1.01, out=result))
measure("sum", lambda: image.sum(dtype=torch.float))
measure("cumsum", lambda: torch.cumsum(words, 0, dtype=torch.int32, out=sums))
measure_fft("fft", 1)
for side in 31, 127, 512, 1024, 2048:
    measure_fft(f"fft {side}", side)
