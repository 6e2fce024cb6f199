use crate::diag::wording::{did_you_mean, related};
use crate::eval::Objection;
use crate::providers::Shape;
use crate::rules::Reporter;
use crate::source::Name;

rule!("read-only-argument", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { span, name, owner, .. }: &Objection) {
    let meant = related(name, owner.names(Shape::is_settable).map(Name::as_str));
    cx.report(*span, format!("`{name}` cannot be set, as it is read-only for {owner}")).help(
        meant.map_or(format!("remove `{name}`; the provider gives it its value"), did_you_mean),
    );
}
