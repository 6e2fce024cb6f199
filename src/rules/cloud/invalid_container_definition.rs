use super::embedded;
use crate::cloud::container_flaws;
use crate::eval::Instance;
use crate::rules::Reporter;

rule!("invalid-container-definition", Suspicious, Warning, [Instance(Box::new(check))]);

fn check<'a>(cx: &Reporter<'_, 'a>, instance: &Instance<'a>) {
    if let Some(containers) =
        embedded::argument(cx, instance, "aws_ecs_task_definition", "container_definitions")
    {
        containers.report(cx, "definition", container_flaws(&containers.value));
    }
}
