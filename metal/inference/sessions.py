"""ONNX Runtime, set up to run graphs on the CPU."""

import os
from pathlib import Path
from typing import Any

# Its builds may otherwise report their use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def session(graph: bytes | Path, threads: int = 1) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    # Sessions take turns, and each one's idle threads would keep the cores from the next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # That fused operator takes four times as long as the two that it replaces.
    slower = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower
    )
