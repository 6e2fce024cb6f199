- id: tfsift
  name: tfsift
  description: Check the Terraform modules that the changed files affect.
  entry: tfsift check --affected
  language: rust
  require_serial: true
  files: &files |
    (?x)(^|/)(
      [^/]*\.(tf|tofu|tfvars|hcl|tftpl|tpl|tmpl|json|ya?ml|sh|bash|zsh|mk|env)
      | tfsift\.toml | \.env[^/]* | [^/]*([Mm]akefile|[Dd]ockerfile|Containerfile)[^/]*
      | [^/.]+
    )$

- id: tfsift-fix
  name: tfsift --fix
  description: The same, after applying the safe fixes to the changed files.
  entry: tfsift check --affected --fix
  language: rust
  require_serial: true
  files: *files
