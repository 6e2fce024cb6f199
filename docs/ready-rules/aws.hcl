locals {
  instance_families = ["t3", "m7i"]
  everywhere        = ["0.0.0.0/0", "::/0"]
}

rule "instance-types" {
  description   = "Instances are of a family that we have reserved."
  on            = ["resource.aws_instance"]
  when          = self.instance_type != null
  condition     = contains(local.instance_families, split(".", self.instance_type)[0])
  error_message = "${meta.address} is a ${self.instance_type}, but we use ${join(" and ", local.instance_families)}"

  example "passes" {
    code = <<-EOT
      resource "aws_instance" "web" {
        instance_type = "t3.small"
      }
    EOT
  }

  example "fails" {
    code = <<-EOT
      variable "size" {
        default = "p4d.24xlarge"
      }
      resource "aws_instance" "web" {
        instance_type = var.size
      }
    EOT
  }
}

rule "no-iam-users" {
  description   = "People and programs use roles."
  on            = ["resource.aws_iam_user", "resource.aws_iam_access_key"]
  condition     = false
  error_message = "${meta.address} is a long-lived identity"
  severity      = "error"

  example "passes" {
    code = "resource \"aws_iam_role\" \"deploy\" {}"
  }

  example "fails" {
    code = "resource \"aws_iam_user\" \"deploy\" {}"
  }
}

rule "no-open-ingress" {
  description = "No security group lets in the whole internet."
  on          = ["resource.aws_security_group"]
  condition = alltrue([
    for rule in self.ingress :
    length(setintersection(local.everywhere, concat(coalesce(rule.cidr_blocks, []), coalesce(rule.ipv6_cidr_blocks, [])))) == 0
  ])
  error_message = "${meta.address} lets in traffic from everywhere"

  example "passes" {
    code = "resource \"aws_security_group\" \"web\" {}"
  }

  example "fails" {
    code = <<-EOT
      resource "aws_security_group" "web" {
        dynamic "ingress" {
          for_each = ["10.0.0.0/8", "0.0.0.0/0"]
          content {
            cidr_blocks = [ingress.value]
          }
        }
      }
    EOT
  }
}

rule "no-open-ingress-rule" {
  description   = "The same for a rule that is a resource of its own."
  on            = ["resource.aws_security_group_rule", "resource.aws_vpc_security_group_ingress_rule"]
  when          = try(self.type, "ingress") == "ingress"
  condition     = length(setintersection(local.everywhere, compact(flatten(try([self.cidr_ipv4, self.cidr_ipv6], [coalesce(self.cidr_blocks, []), coalesce(self.ipv6_cidr_blocks, [])]))))) == 0
  error_message = "${meta.address} lets in traffic from everywhere"

  example "passes" {
    code = <<-EOT
      resource "aws_security_group_rule" "out" {
        type        = "egress"
        cidr_blocks = ["0.0.0.0/0"]
      }
    EOT
  }

  example "fails" {
    code = <<-EOT
      resource "aws_vpc_security_group_ingress_rule" "web" {
        cidr_ipv4 = "0.0.0.0/0"
      }
    EOT
  }
}
