# For `dg dev` in the checkout. `diet2vec ui` keeps its own settings in the home.
telemetry:
  enabled: false
nux:
  enabled: false
