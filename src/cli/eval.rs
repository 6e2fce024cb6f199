//! `tfsift eval`.

use super::args::{AnswerFormat, Eval};
use super::{Error, Outcome, print, settings, tell};
use crate::engine::{self, Answer, Query, Workspace};
use crate::report::{print_answer, print_answer_as_json};

pub(super) fn eval(args: &Eval) -> Result<Outcome, Error> {
    let settings = settings(&args.variables)?;
    let query = Query {
        expression: &args.expression,
        dir: &args.dir,
        call: args.call.as_deref(),
        with_defaults: !args.no_defaults,
    };
    let answer = match Workspace::new()?.evaluate(&settings, &query) {
        Err(engine::Error::Expression(message)) => Answer {
            usual: engine::Outcome { value: Err(message), sources: Vec::new() },
            environments: Vec::new(),
        },
        answer => answer?,
    };
    print(|out| match args.format {
        AnswerFormat::Pretty => print_answer(&answer, &settings.working_dir, out),
        AnswerFormat::Json => print_answer_as_json(&answer, &settings.working_dir, out),
    })?;
    let Err(message) = &answer.usual.value else { return Ok(Outcome::Clean) };
    tell("error", message);
    Ok(Outcome::Findings)
}
