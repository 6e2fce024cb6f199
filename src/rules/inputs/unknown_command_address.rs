use crate::diag::Doubt;
use crate::diag::wording::{did_you_mean, related};
use crate::inputs::{Command, Operand, address_words, has_hole};
use crate::language::DeclKind;
use crate::model::{Address, Decl, ModuleId, Named, Site};
use crate::rules::Ctx;

rule!("unknown-command-address", Suspicious, Warning, [Module(check)]);

fn check(cx: &Ctx) {
    for command in cx.inputs.commands_in(cx.id).filter(|command| command.root == Some(cx.id)) {
        for operand in &command.line.operands {
            match operand {
                Operand::Output(name) if !has_hole(name) && cx.module.output(name).is_none() => {
                    let message = format!("{} has no output `{name}`", cx.module_name(cx.id));
                    report(cx, command, cx.id, Address::new(DeclKind::Output, name), message);
                }
                Operand::Address(flag, text) => check_address(cx, command, flag, text),
                _ => {}
            }
        }
    }
}

fn check_address(cx: &Ctx, command: &Command, flag: &str, text: &str) {
    let words = address_words(text);
    let (mut module, mut rest) = (cx.id, &words[..]);
    while let Some((Named::Decl(address), length)) = Named::of_words(rest)
        && !rest[..length].iter().any(|word| has_hole(word))
    {
        let Some(decl) = cx.project.module(module).find(address) else {
            let message = format!(
                "`{flag}` names `{address}`, which {} does not declare",
                cx.module_name(module)
            );
            return report(cx, command, module, address, message);
        };
        let Some(callee) = cx.project.exact_callee(Site { module, decl: decl.id }) else {
            return;
        };
        (module, rest) = (callee, &rest[length..]);
    }
}

fn report(cx: &Ctx, command: &Command, module: ModuleId, address: Address, message: String) {
    let alike = cx
        .project
        .module(module)
        .all(address.kind)
        .filter(|decl| decl.address.type_name == address.type_name);
    let meant = related(address.name, alike.map(Decl::name));
    let may_start_elsewhere = command.line.course.job.is_none()
        && cx.path_of(command.line.span).parent() != Some(&cx.module.dir);
    let place = command.line.locate(cx.project, address.name);
    cx.report(place.unwrap_or(command.line.span), message)
        .about(address.name)
        .doubt(command.doubt())
        .doubt_if(command.line.course.may_have_configured, Doubt::MayBeAddedTo)
        .doubt_if(may_start_elsewhere && meant.is_none(), Doubt::StartedAnywhere)
        .doubt(cx.doubts_of_absence(module, address))
        // The state may still hold what the code has lost.
        .doubt_if(command.line.subcommand == "destroy" && meant.is_none(), Doubt::OnPurpose)
        .maybe_help(meant.map(|name| {
            did_you_mean(Address { name, ..address }.to_string().trim_start_matches("output."))
        }));
}
