//! Evaluates a module again with what tfsift can only guess to be deployed: the outputs that other
//! stacks declare, and copies of modules of which `init` may pick another version.
//!
//! What fails without those keeps its severity, and only what they add is in doubt.

use rustc_hash::FxHashSet;

use super::{Analysis, Basis, Setup, World};
use crate::diag::{Reason, Unchecked};
use crate::eval::{Bindings, Event, Fault, Program, Run, reads_stack};
use crate::inputs::Inputs;
use crate::language::DeclKind;
use crate::limits::Limit;
use crate::model::{Decl, DeclId, ModuleId, Project, Site};

pub(super) fn worlds<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    analysis: &Analysis<'a>,
    open: &Run,
) -> (Vec<World<'a>>, Vec<Unchecked>) {
    let module = program.project.module(open.module);
    let bindings =
        Bindings { stale: borrowers(program.project, open.module), ..Bindings::default() };
    if bindings.stale.is_empty() {
        return Default::default();
    }
    let base = Run { lender: Some(&inputs.stacks), heeds: Event::Doubtful, ..*open };
    let first =
        program.run(&Run { bindings: &bindings, baseline: Some(&analysis.baseline), ..base });
    let (has_borrowed, needed, stale) =
        (first.has_borrowed, module.upstream(bindings.stale.iter().copied()), bindings.stale);
    let (baseline, mut of_open, mut steps) = (first.declarations.settled(), first.faults, 0);

    let identity =
        |fault: &Fault| (fault.expr.id(), fault.context.call_sites().collect::<Vec<_>>());
    let known: FxHashSet<_> =
        analysis.worlds.iter().flat_map(|world| &world.faults).map(identity).collect();
    let twins = analysis.worlds.iter().map(|world| &world.setup);
    let (mut worlds, mut unchecked) = (Vec::new(), first.unchecked);
    for twin in
        twins.filter(|twin| matches!(twin.basis, Basis::Open | Basis::Inputs | Basis::Defaults))
    {
        if let Err(limit) = Limit::RootSteps.admit(steps) {
            unchecked.push(Reason::from(limit).at(&*module.dir));
            break;
        }
        let mut faults = std::mem::take(&mut of_open);
        let (bindings, only) = (twin.settings.bindings(), Some(&needed[..]));
        let may_borrow = || {
            let bindings = Bindings { stale: stale.clone(), ..twin.settings.bindings() };
            program
                .run(&Run { bindings: &bindings, baseline: Some(&baseline), only, ..base })
                .has_borrowed
        };
        if twin.basis != Basis::Open && (has_borrowed || may_borrow()) {
            let found =
                program.run(&Run { bindings: &bindings, baseline: Some(&baseline), ..base });
            (faults, steps) = (found.faults, steps + found.steps);
            unchecked.extend(found.unchecked);
        }
        faults.retain(|fault| fault.caught_by.is_none() && !known.contains(&identity(fault)));
        let setup = Setup {
            borrows: true,
            environment: twin.environment.clone(),
            settings: twin.settings.clone(),
            flips: Vec::new(),
            ..*twin
        };
        worlds.push(World { setup, faults, sightings: Vec::new() });
    }
    (worlds, unchecked)
}

pub(super) fn borrowers(project: &Project, id: ModuleId) -> Vec<DeclId> {
    let decls = project.module(id).decls.iter();
    let borrowers = decls.filter(|decl| borrows(project, id, decl, &mut FxHashSet::default()));
    borrowers.map(|decl| decl.id).collect()
}

fn borrows(project: &Project, id: ModuleId, decl: &Decl, seen: &mut FxHashSet<ModuleId>) -> bool {
    if decl.kind() != DeclKind::Module {
        return reads_stack(decl);
    }
    project
        .callee(Site { module: id, decl: decl.id })
        .filter(|callee| callee.is_whole_copy())
        .is_some_and(|callee| {
            let mut inner = project.module(callee.module).decls.iter();
            !callee.is_exact()
                || (seen.insert(callee.module)
                    && inner.any(|decl| borrows(project, callee.module, decl, seen)))
        })
}
