locals {
  module_sources = ["./", "../", "terraform-aws-modules/"]
}

rule "module-sources" {
  description   = "Modules are our own, or come from a publisher that we trust."
  on            = ["module"]
  condition     = anytrue([for start in local.module_sources : startswith(self.source, start)])
  error_message = "${meta.address} comes from a source that is not allowed"

  example "passes" {
    code = "module \"vpc\" { source = \"terraform-aws-modules/vpc/aws\" }"
  }

  example "fails" {
    code = "module \"vpc\" { source = \"git::https://example.com/vpc.git\" }"
  }
}

rule "bucket-names" {
  description   = "A bucket's name starts with ours."
  on            = ["resource.aws_s3_bucket"]
  when          = self.bucket != null
  condition     = can(regex("^acme-[a-z0-9-]+$", self.bucket))
  error_message = "the bucket ${self.bucket} is not named acme-*"

  example "passes" {
    code = "resource \"aws_s3_bucket\" \"logs\" { bucket = \"acme-logs\" }"
  }

  example "fails" {
    code = "resource \"aws_s3_bucket\" \"logs\" { bucket = \"logs\" }"
  }
}

rule "described-variables" {
  description   = "Every variable says what it is for."
  on            = ["variable"]
  condition     = self.description != null && self.description != ""
  error_message = "${meta.address} has no description"
  severity      = "notice"

  example "passes" {
    code = "variable \"region\" { description = \"Where it runs\" }"
  }

  example "fails" {
    code = "variable \"region\" {}"
  }
}
