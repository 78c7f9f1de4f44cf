# The second browser of the viewer's tests. It takes GTK from the system, as Chromium does.
name: gyre-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - firefox=157.0
