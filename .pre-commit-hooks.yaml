# A file of any name may be a template, and a commit that only deletes passes none.
- id: tfsift
  name: tfsift
  description: Check the Terraform modules that the changed files affect, and review the change.
  entry: tfsift check --affected --changed-since HEAD
  language: rust
  require_serial: true
  always_run: true
  types: []
  types_or: [file, symlink]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]

- id: tfsift-fix
  name: tfsift --fix
  description: The same, after applying the safe fixes to the changed files.
  entry: tfsift check --affected --changed-since HEAD --fix
  language: rust
  require_serial: true
  types: []
  types_or: [file, symlink]
  stages: [pre-commit, manual]

- id: tfsift-prebuilt
  name: tfsift
  description: The hook tfsift, with the released binary instead of a build.
  entry: scripts/release/hook check --affected --changed-since HEAD
  language: script
  require_serial: true
  always_run: true
  types: []
  types_or: [file, symlink]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]

- id: tfsift-prebuilt-fix
  name: tfsift --fix
  description: The hook tfsift-fix, with the released binary instead of a build.
  entry: scripts/release/hook check --affected --changed-since HEAD --fix
  language: script
  require_serial: true
  types: []
  types_or: [file, symlink]
  stages: [pre-commit, manual]
