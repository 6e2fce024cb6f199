use crate::eval::Sighting;
use crate::language::functions::YamlSurprises;
use crate::rules::Ctx;
use crate::value::Value;

rule!("yaml-boolean-key", Suspicious, Warning, [Call(("yamldecode", check))]);

fn check<'a>(cx: &Ctx<'_, 'a>, sighting: &Sighting<'a>, values: &[Value]) {
    let Some(text) = values.first().filter(|text| !cx.is_secret(text)).and_then(Value::as_str)
    else {
        return;
    };
    if let Some((line, key)) = YamlSurprises::of(text).boolean_keys.first() {
        cx.report(sighting.expr.span, format!("the key `{key}` in line {line} of this YAML is read as a bool, and so changes its name"))
            .help(format!("put it in quotes: `\"{key}\":`"));
    }
}
