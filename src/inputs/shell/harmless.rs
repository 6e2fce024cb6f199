//! What a script may do before Terraform runs without changing what that reads. Anything that is
//! not listed here may.

/// Programs that write no file unless their output is redirected, or none that Terraform reads.
const PROGRAMS: [&str; 32] = [
    ":", "[", "basename", "cat", "chmod", "command", "cut", "date", "dirname", "echo", "false",
    "grep", "head", "hash", "jq", "ls", "mkdir", "printenv", "printf", "pwd", "shift", "sleep",
    "tail", "test", "tfenv", "tflint", "tfsift", "tr", "true", "type", "wc", "which",
];

/// Programs that name every file which they write.
const PLAIN_WRITERS: [&str; 22] = [
    "apk", "apt", "apt-get", "aws", "az", "base64", "brew", "cp", "curl", "envsubst", "gcloud",
    "gsutil", "helm", "kubectl", "ln", "mv", "pip", "rm", "sed", "tee", "touch", "wget",
];

/// What may stand before `terraform` in a command, beside assignments.
const WRAPPERS: [&str; 4] = ["env", "time", "exec", "command"];

pub(super) fn is_program(name: &str) -> bool {
    PROGRAMS.contains(&name)
}

pub(super) fn names_what_it_writes(name: &str) -> bool {
    PLAIN_WRITERS.contains(&name)
}

pub(super) fn is_wrapper(word: &str) -> bool {
    WRAPPERS.contains(&word) || (word.contains('=') && !word.starts_with('-'))
}

/// `redirection` is written as in `2>/dev/null`.
pub(super) fn is_redirection(redirection: &str) -> bool {
    let Some((_, target)) = redirection.rsplit_once('>') else { return true };
    let target = target.trim_start_matches([' ', '"', '$', '{']);
    ["&", "/dev/", "GITHUB_"].iter().any(|start| target.starts_with(start))
}
