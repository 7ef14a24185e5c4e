# For `dg dev` in the checkout. `diet2vec ui` keeps its own settings in the home.
telemetry:
  enabled: false
nux:
  enabled: false
# Captured output could quote a diary.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
