use crate::eval::{Operand, Sighting};
use crate::rules::Ctx;
use crate::value::{Number, Value};

rule!("negative-subnet-argument", Suspicious, Warning, [Call(("cidrsubnet", check))]);

fn check<'a>(cx: &Ctx<'_, 'a>, sighting: &Sighting<'a>, values: &[Value]) {
    let written = sighting.expr.args_of("cidrsubnet").unwrap_or_default();
    let negative = written
        .iter()
        .zip(values)
        .skip(1)
        .find(|(_, value)| value.as_number().is_some_and(Number::is_negative));
    if let Some((expr, value)) = negative {
        cx.report(
            sighting.expr.span,
            "`cidrsubnet` is given a negative number, so its result lies outside the range",
        )
        .labels(cx.evidence(&Operand::new(expr, value)))
        .help("the second argument is how many bits to add, and the third counts subnets from 0");
    }
}
