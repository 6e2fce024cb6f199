use crate::model::{Cause, Foreign};
use crate::rules::Reporter;

rule!("unsupported-module", Suspicious, Notice, [Project(check)]);

fn check(cx: &Reporter) {
    for &id in cx.modules {
        let Some(Foreign { why, sign }) = cx.project.foreignness(id) else { continue };
        let help = match why {
            Cause::Template => "check what the generator makes of it, and `exclude` the template",
            Cause::Constraint | Cause::Spelling => "upgrade it, or `exclude` it in tfsift.toml",
        };
        cx.report(sign, format!("{} is not checked, as {why}", cx.module_name(id)))
            .about(cx.module_path(id))
            .help(help);
    }
}
