locals {
  required_tags = ["Owner"]
}

rule "required-tags" {
  description = "Everything that takes tags has the required ones, itself or through `default_tags`."
  on          = ["resource.aws_*"]
  when        = can(self.tags)
  condition = alltrue([
    for tag in local.required_tags : anytrue([
      for tags in concat([self.tags], try(provider.default_tags[*].tags, [])) : contains(keys(merge({}, tags)), tag)
    ])
  ])
  error_message = "${meta.address} lacks one of the tags ${join(", ", local.required_tags)}"

  example "passes" {
    code = <<-EOT
      provider "aws" {
        default_tags {
          tags = { Owner = "web" }
        }
      }
      resource "aws_sqs_queue" "jobs" {}
    EOT
  }

  example "passes" {
    code = <<-EOT
      resource "aws_sqs_queue" "jobs" {
        tags = { Owner = "web" }
      }
      resource "aws_route" "takes_no_tags" {}
    EOT
  }

  example "fails" {
    code = <<-EOT
      resource "aws_sqs_queue" "jobs" {
        tags = { Name = "jobs" }
      }
    EOT
  }
}
