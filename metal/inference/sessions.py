"""ONNX Runtime, set up to run graphs on the CPU."""

import os
from pathlib import Path
from typing import Any

# Its builds may otherwise report their use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def session(graph: bytes | Path, threads: int | None = None) -> Any:
    """By default it has a thread for each core that the process may use, as torch has."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options, given = onnxruntime.SessionOptions(), os.environ.get("OMP_NUM_THREADS", "")
    default = int(given) if given.isdecimal() else os.process_cpu_count() or 1
    options.intra_op_num_threads, options.log_severity_level = threads or default, 3
    # Sessions take turns, and each one's idle threads would keep the cores from the next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
