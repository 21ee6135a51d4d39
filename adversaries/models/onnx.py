"""Opens a small model for the CPU."""

from pathlib import Path
from typing import Any


def session_options() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A run spreads over the cores by its workers.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return options


def open_session(model: Path | bytes, options: Any = None) -> Any:
    import onnxruntime

    source = model if isinstance(model, bytes) else str(model)
    return onnxruntime.InferenceSession(
        source, options or session_options(), ["CPUExecutionProvider"]
    )
