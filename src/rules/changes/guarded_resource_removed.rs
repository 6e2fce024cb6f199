use super::vacancy;
use crate::review::{Review, Unguarded};
use crate::rules::Reporter;

rule!("guarded-resource-removed", Suspicious, Warning, [Change(check)]);

fn check(cx: &Reporter, review: &Review) {
    for Unguarded { home, address, file } in &review.unguarded {
        let address = address.block();
        cx.report(
            vacancy(cx, *home, file),
            format!(
                "`{address}` has gone from {}, and its `prevent_destroy` with it, so the next apply destroys it",
                cx.path(file)
            ),
        )
        .about(address.to_string())
        .help(format!(
            "say what is meant with `removed {{ from = {address} }}`; `lifecycle {{ destroy = false }}` in it keeps the object"
        ));
    }
}
