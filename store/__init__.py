"""All that training and serving must agree on: text rules, senses, encoders, scoring, format."""

import os

# Both libraries read these on import, and both report usage unless told not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
