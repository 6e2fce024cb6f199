//! The blocks, arguments and functions of terragrunt's own files.

use super::entries::{block, foreign, labelled, value};
use super::{BlockType, Place};

pub const UNIT: BlockType = BlockType {
    arguments: &[
        value("inputs"),
        value("download_dir"),
        value("prevent_destroy"),
        value("iam_role"),
        value("iam_assume_role_duration"),
        value("iam_assume_role_session_name"),
        value("iam_web_identity_token"),
        value("terraform_binary"),
        value("terraform_version_constraint"),
        value("terragrunt_version_constraint"),
        value("remote_state"),
        value("generate"),
    ],
    blocks: &[
        TERRAFORM,
        BlockType { is_single: true, ..foreign("locals") },
        INCLUDE,
        DEPENDENCY,
        BlockType { arguments: &[value("paths").required()], ..single("dependencies") },
        GENERATE,
        REMOTE_STATE,
        labelled("feature"),
        foreign("catalog"),
        foreign("engine"),
        foreign("errors"),
        foreign("exclude"),
    ],
    ..block("", Place::Foreign)
};

/// Terragrunt 1.0 no longer has these.
pub const FORMER_ARGUMENTS: [&str; 4] =
    ["skip", "retryable_errors", "retry_max_attempts", "retry_sleep_interval_sec"];

/// Besides Terraform's.
pub const FUNCTIONS: [&str; 32] = [
    "constraint_check",
    "deep_merge",
    "find_in_parent_folders",
    "get_aws_account_alias",
    "get_aws_account_id",
    "get_aws_caller_identity_arn",
    "get_aws_caller_identity_user_id",
    "get_default_retryable_errors",
    "get_env",
    "get_original_terragrunt_dir",
    "get_parent_terragrunt_dir",
    "get_path_from_repo_root",
    "get_path_to_repo_root",
    "get_platform",
    "get_repo_root",
    "get_terraform_cli_args",
    "get_terraform_command",
    "get_terraform_commands_that_need_input",
    "get_terraform_commands_that_need_locking",
    "get_terraform_commands_that_need_parallelism",
    "get_terraform_commands_that_need_vars",
    "get_terragrunt_dir",
    "get_terragrunt_source_cli_flag",
    "get_working_dir",
    "mark_as_read",
    "mark_glob_as_read",
    "path_relative_from_include",
    "path_relative_to_include",
    "read_terragrunt_config",
    "read_tfvars_file",
    "run_cmd",
    "sops_decrypt_file",
];

const fn single(name: &'static str) -> BlockType {
    BlockType { is_single: true, ..block(name, Place::Foreign) }
}

const fn named(name: &'static str) -> BlockType {
    BlockType { labels: &["name"], ..block(name, Place::Foreign) }
}

const TERRAFORM: BlockType = BlockType {
    arguments: &[
        value("source"),
        value("include_in_copy"),
        value("exclude_from_copy"),
        value("copy_terraform_lock_file"),
    ],
    blocks: &[
        EXTRA_ARGUMENTS,
        HOOK,
        BlockType { name: "after_hook", ..HOOK },
        BlockType { name: "error_hook", ..labelled("") },
    ],
    ..single("terraform")
};

const EXTRA_ARGUMENTS: BlockType = BlockType {
    arguments: &[
        value("commands").required(),
        value("arguments"),
        value("env_vars"),
        value("required_var_files"),
        value("optional_var_files"),
    ],
    ..named("extra_arguments")
};

const HOOK: BlockType = BlockType {
    arguments: &[
        value("commands").required(),
        value("execute").required(),
        value("if"),
        value("run_on_error"),
        value("suppress_stdout"),
        value("working_dir"),
    ],
    ..named("before_hook")
};

const INCLUDE: BlockType = BlockType {
    arguments: &[value("path").required(), value("expose"), value("merge_strategy")],
    ..named("include")
};

const DEPENDENCY: BlockType = BlockType {
    arguments: &[
        value("config_path").required(),
        value("enabled"),
        value("skip_outputs"),
        value("mock_outputs"),
        value("mock_outputs_allowed_terraform_commands"),
        value("mock_outputs_merge_strategy_with_state"),
        value("mock_outputs_merge_with_state"),
        value("inputs"),
        value("outputs"),
    ],
    ..named("dependency")
};

const GENERATE: BlockType = BlockType {
    arguments: &[
        value("path").required(),
        value("if_exists").required(),
        value("contents").required(),
        value("if_disabled"),
        value("comment_prefix"),
        value("disable"),
        value("disable_signature"),
        value("hcl_fmt"),
    ],
    ..named("generate")
};

const REMOTE_STATE: BlockType = BlockType {
    arguments: &[
        value("backend").required(),
        value("config").required(),
        value("generate"),
        value("encryption"),
        value("disable_init"),
        value("disable_dependency_optimization"),
    ],
    ..single("remote_state")
};
