//! Evaluates a module under each set of inputs that matters, and says what is in doubt of a fault.

mod blame;
mod borrowed;
mod clashes;
mod conditions;
mod doubts;
mod entries;
mod given_words;
mod reads;
mod settings;
mod shapes;
mod siblings;
mod suspects;
mod switches;
mod test_runs;
mod totality;
mod untyped;
mod witness;
mod workspace_cases;
mod workspace_names;
mod workspaces;
mod worlds;

pub use blame::Blame;
pub use given_words::GivenWords;
pub use reads::{objections_to_ignored, objections_to_read};
pub use settings::Settings;
pub use siblings::{Leftover, Member};
pub use untyped::CollectionUse;
use worlds::Root;
pub use worlds::{Basis, Setup, World};

use crate::diag::Unchecked;
use crate::eval::{Baseline, Bindings, Focus, Instance, Program, Record, Run};
use crate::inputs::Inputs;
use crate::model::{DeclId, ModuleId};
use crate::value::Value;

/// As [`crate::eval::Observer`], for all worlds but witnesses, on any thread. A world that it has
/// seen may still be dropped.
pub type Observer<'o, 'a> = &'o (dyn Fn(&Setup, &Instance<'a>) -> bool + Sync);

pub struct Analysis<'a> {
    /// The declarations while all inputs are open.
    baseline: Baseline,
    /// The same for each expression.
    pub record: Record,
    /// The open world first.
    pub worlds: Vec<World<'a>>,
    /// Where a root's variables without a type are used as something other than a string.
    pub collection_uses: Vec<CollectionUse<'a>>,
    pub unchecked: Vec<Unchecked>,
}

impl<'a> Analysis<'a> {
    /// A `focus` limits all worlds but the open one, and those of workspaces, which are judged as a whole.
    pub fn of(
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        id: ModuleId,
        focus: Option<&Focus>,
        observer: Observer<'_, 'a>,
    ) -> Self {
        let bindings = Bindings::default();
        let run = &Run { focus, ..whole_run(program, inputs, id, &bindings) };
        let mut analysis = Self::with_environments(program, inputs, run, observer);
        analysis.add(test_runs::worlds(program, inputs, &analysis, run));
        analysis.worlds.sort_by_key(|world| world.setup.basis);
        analysis.add(workspaces::worlds(program, &analysis, run));
        analysis.add(witness::search(program, inputs, &analysis, run));
        clashes::find(program, &mut analysis.worlds);
        analysis.add(borrowed::worlds(program, inputs, &analysis, run));
        analysis
    }

    /// Evaluates just enough of a module to put on record which other stacks it reads.
    pub fn find_stacks_read(program: &Program<'a>, inputs: &Inputs<'a>, id: ModuleId) {
        let needed = program.project.module(id).upstream(borrowed::borrowers(program.project, id));
        let (bindings, only) = (Bindings::default(), Some(&needed[..]));
        let whole = whole_run(program, inputs, id, &bindings);
        let run = Run { only, lender: Some(&inputs.stacks), ..whole };
        Self::with_environments(program, inputs, &run, &|_, _| false);
    }

    /// The open world, and those of a root's environments.
    fn with_environments(
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        run: &Run,
        observer: Observer<'_, 'a>,
    ) -> Self {
        let (setup, is_root) = (Setup::default(), inputs.is_root(program.project, run.module));
        let whole = &Run { focus: None, ..*run };
        let open = program.run_observed(whole, &mut |instance| observer(&setup, instance));
        let mut analysis = Self {
            collection_uses: if is_root {
                untyped::collection_uses(program, whole, &open)
            } else {
                Vec::new()
            },
            baseline: open.declarations.settled(),
            record: open.record,
            worlds: vec![World { setup, faults: open.faults, sightings: open.sightings }],
            unchecked: open.unchecked,
        };
        if is_root {
            analysis.add(Root { program, inputs, analysis: &analysis, run, observer }.worlds());
        }
        analysis
    }

    fn add(&mut self, (worlds, unchecked): (Vec<World<'a>>, Vec<Unchecked>)) {
        self.worlds.extend(worlds);
        self.unchecked.extend(unchecked);
    }

    /// The value of a declaration while all inputs are open.
    pub fn value_of(&self, decl: DeclId) -> Value {
        self.baseline.values[decl.index()].clone().unwrap_or_else(Value::anything)
    }
}

fn whole_run<'r>(
    program: &'r Program,
    inputs: &Inputs,
    id: ModuleId,
    bindings: &'r Bindings,
) -> Run<'r> {
    let project = program.project;
    // A module that is also called runs in its callers' directories too.
    let stays = inputs.is_root(project, id) && project.callers(id).is_empty();
    Run::whole(id, bindings, stays.then_some(project.module(id).dir.as_path()))
}
