# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs every libFuzzer target, a CPU each, with NAME.dict and NAME.seeds/.

An input that fails is left as crash-* in the suite's build folder.
"""

import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tree import JOBS

HERE = Path(os.environ["UUID7_SRC"], "selftests/fuzz")
BUILT = Path(os.environ["UUID7_BUILD"], "selftests/fuzz")


def fuzz(name, scratch, options):
    corpus = scratch / name
    corpus.mkdir()
    command = [BUILT / name, *options, "-max_len=1024", "-timeout=60",
               "-close_fd_mask=3", "-print_final_stats=1",
               f"-artifact_prefix={BUILT}/", corpus]
    if (HERE / f"{name}.dict").exists():
        command.append(f"-dict={HERE}/{name}.dict")
    if (HERE / f"{name}.seeds").exists():
        command.append(HERE / f"{name}.seeds")
    with open(scratch / f"{name}.log", "wb") as log:
        return subprocess.call(command, stderr=log, cwd=scratch)


def fuzz_all(test, *options):
    names = sorted(source.stem for source in HERE.glob("*.c"))
    test.assertTrue(names)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(JOBS) as pool:
        scratch = Path(folder)
        running = {name: pool.submit(fuzz, name, scratch, options)
                   for name in names}
        for name, future in running.items():
            with test.subTest(name):
                status = future.result()
                log = (scratch / f"{name}.log").read_text(errors="replace")
                test.assertEqual(status, 0, log[-6000:])
                runs = re.search(r"number_of_executed_units: (\d+)", log)
                edges = re.findall(r" cov: (\d+)", log)
                print(f"# {name}: {runs[1]} executions, {edges[-1]} edges")
