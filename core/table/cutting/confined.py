"""Running a reader in a process of its own, which may crash, and is ended at a limit on its memory."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from types import ModuleType
from typing import Any

import psutil

from core.phrases import shortened

FREE_MEMORY = 1024**3
"""What any file may take."""


def confined(script: ModuleType, most: int, *arguments: object) -> dict[str, Any] | str:
    """What the script answers, or what it said as it failed. That is `MemoryError` if it took over `most` bytes."""
    command, pipe = [sys.executable, "-P", script.__file__], subprocess.PIPE
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as child, ThreadPoolExecutor(1) as beside:
        answer = beside.submit(child.communicate, pickle.dumps(arguments))
        try:
            while wait([answer], timeout=0.03).not_done:
                if _memory_of(child) > most:
                    return "MemoryError"
        finally:
            for process in _family(child) if not answer.done() else ():
                with suppress(psutil.Error):
                    process.kill()
    output, complaint = answer.result()
    return complaint.decode(errors="replace") if child.returncode else pickle.loads(output)


def cause_in(complaint: str) -> str:
    return shortened((complaint.strip() or "its reader was ended").splitlines()[-1].split(": ", 1)[-1], 300)


def _family(child: psutil.Process) -> list[psutil.Process]:
    """On Windows, a virtual environment's Python only starts the real one."""
    with suppress(psutil.Error):
        return [child, *(child.children() if psutil.WINDOWS else ())]
    return []


def _memory_of(child: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(process.memory_info().rss for process in _family(child))
    return 0
