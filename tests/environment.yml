# What the tests need besides the build's tools. conda-forge has no Chromium.
name: gyre-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - firefox=157.0
  # Firefox's package leaves these to the system, and a server has none of them.
  - gtk3
  - alsa-lib
  - dbus
  - xorg-libxtst
  - parallel
  - pkg-config
  - tzdata
