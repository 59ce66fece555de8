"""OpenCV reads and writes a sequence on every core, for files.lua. Prints the seconds, without Python's start.

    python3 files_opencv.py FROM TO ENDING COUNT
"""
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import cv2

source, target, ending, count = sys.argv[1:]
# As Weft writes it. For PNG, OpenCV's defaults are its fastest settings.
whole_chroma = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
settings = [cv2.IMWRITE_JPEG_QUALITY, 95, *whole_chroma] if ending == "jpg" else []


def copy(number):
    picture = cv2.imread(f"{source}/{number}.{ending}", cv2.IMREAD_UNCHANGED)
    return cv2.imwrite(f"{target}/{number}.{ending}", picture, settings)


start = time.perf_counter()
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    assert all(pool.map(copy, range(int(count))))
print(time.perf_counter() - start)
