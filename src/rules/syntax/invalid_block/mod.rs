mod body;
mod header;
mod meta_arguments;
mod types;

use crate::diag::{Edit, Fix};
use crate::rules::Ctx;
use crate::syntax::Ident;

rule!(
    "invalid-block",
    Correctness,
    Error,
    [
        Module(header::check),
        Module(header::check_overrides),
        Module(types::check),
        Block(body::check),
        Block(meta_arguments::check)
    ]
);

fn report_block_as_argument(cx: &Ctx, name: &Ident) {
    cx.report(name.span, format!("`{}` is an argument here, not a block", name.name))
        .help(format!("write `{} = {{`", name.name))
        .fix(Fix::risky("add the `=`", [Edit::after(name.span, " =")]));
}
