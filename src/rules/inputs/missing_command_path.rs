use crate::diag::Doubt;
use crate::diag::wording::{choices, did_you_mean, related, slip_for};
use crate::inputs::{Command, Host, Missing, PathRole, is_hole};
use crate::rules::Reporter;
use crate::source::paths;

rule!("missing-command-path", Correctness, Error, [Project(check)]);

fn check(cx: &Reporter) {
    for command in &cx.inputs.commands {
        command.missing.iter().for_each(|missing| report(cx, command, missing));
    }
}

fn report(cx: &Reporter, command: &Command, missing: &Missing) {
    let (line, name) = (command.line, paths::file_name(&missing.path));
    let path = cx.path(&missing.path).replace(is_hole, "*");
    let message = match missing.role {
        PathRole::Directory => format!("Terraform is run in `{path}`, which does not exist"),
        PathRole::Module => format!("Terraform is run in `{path}`, which holds no configuration"),
        PathRole::VariableFile => format!("`-var-file` leads to `{path}`, which does not exist"),
        PathRole::BackendFile => {
            format!("`-backend-config` leads to `{path}`, which does not exist")
        }
    };
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    let neighbours =
        || missing.neighbours.iter().map(String::as_str).filter(|other| !other.starts_with('.'));
    let alike: Vec<_> = neighbours()
        .filter(|other| other.split_once('.').unwrap_or((other, "")).1 == extension)
        .collect();
    let stems = alike.iter().map(|other| other.split('.').next().unwrap_or(other));
    let by_stem = related(stem, stems).and_then(|meant| {
        alike.iter().copied().find(|other| other.split('.').next() == Some(meant))
    });
    let has_like_stem = |other: &&str| {
        other.split('.').next() == Some(stem)
            && !other.contains("example")
            && related(name, [*other]).is_some()
    };
    let meant = by_stem
        .or_else(|| neighbours().find(has_like_stem))
        .filter(|_| missing.role != PathRole::Module);

    let locate = |word| line.locate(cx.project, word);
    let place = name
        .split(is_hole)
        .next()
        .and_then(locate)
        .or_else(|| locate(stem))
        .filter(|_| path != ".");
    let job = line.course.job.as_ref();
    let is_ignored =
        cx.project.is_outside_checkout(&missing.path) || cx.project.is_ignored(&missing.whole);
    let is_generated = missing.role == PathRole::Module
        && neighbours().any(|other| other.contains(".tf") || other.contains(".hcl"));
    // A slip for what is here shows that this checkout is meant.
    let is_slip = slip_for(name, meant).is_some();
    let mut finding = cx.report(place.unwrap_or(line.span), message);
    finding
        .about(&*path)
        .label(line.span, "for this command")
        .doubt(if is_slip && line.course.is_displaced {
            Some(Doubt::InputsNotSure)
        } else {
            command.doubt()
        })
        .doubt_if(
            job.is_none_or(|job| job.host == Host::Unknown) || missing.is_guessed,
            Doubt::InputsNotSure,
        )
        .doubt_if(
            job.is_some_and(|job| job.host == Host::Unknown)
                && neighbours().any(|other| other.eq_ignore_ascii_case(name)),
            Doubt::MayIgnoreCase,
        )
        .doubt_if(line.course.has_named(name) || is_generated, Doubt::MadeEarlier)
        .doubt_if(
            is_ignored && (job.is_none() || missing.neighbours.is_empty()),
            Doubt::NotInCheckout,
        );
    match meant {
        Some(meant) => finding.help(did_you_mean(meant)),
        None => finding
            .doubt_if(
                line.course.may_have_written && (is_ignored || alike.is_empty()),
                Doubt::MadeEarlier,
            )
            .doubt_if(
                missing.is_guessed || (job.is_none() && alike.is_empty()),
                Doubt::StartedAnywhere,
            )
            .maybe_help((!alike.is_empty()).then(|| format!("there is {}", choices(alike)))),
    };
}
