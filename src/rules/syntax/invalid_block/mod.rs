mod body;
mod conditions;
mod constants;
mod header;
mod overrides;
mod references;
mod repeats;
mod special_cases;
mod types;

use crate::diag::{Doubt, Edit, Fix};
use crate::rules::Ctx;
use crate::syntax::Ident;

rule!(
    "invalid-block",
    Correctness,
    Error,
    [
        Module(header::check),
        Module(overrides::check),
        Module(repeats::check_settings),
        Module(repeats::check_tests),
        Module(types::check),
        Body(header::check_labels),
        Body(body::check),
        Body(repeats::check),
        Body(constants::check),
        Body(references::check),
        Body(conditions::check),
        Block(conditions::check_subject),
        Block(constants::check_computed),
        Block(special_cases::check)
    ]
);

fn report_block_as_argument(cx: &Ctx, name: &Ident, doubt: Option<Doubt>) {
    cx.report(name.span, format!("`{}` is an argument here, not a block", name.name))
        .doubt(doubt)
        .help(format!("write `{} = {{`", name.name))
        .fix(Fix::risky("add the `=`", [Edit::after(name.span, " =")]));
}
