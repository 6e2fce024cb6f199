//! Every limit past which a finding can be lost. Whoever stops at one leaves a record of that.
//!
//! Work is counted in steps, never in time, so that every machine gives the same findings.

use std::fmt;

macro_rules! limits {
    ($($name:ident = $value:expr => $what:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Limit {
            $(#[doc = $what] $name,)+
        }

        impl Limit {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$name),+];

            pub const fn value(self) -> usize {
                match self {
                    $(Self::$name => $value,)+
                }
            }

            /// What is counted.
            fn what(self) -> &'static str {
                match self {
                    $(Self::$name => $what,)+
                }
            }
        }
    };
}

limits! {
    FileBytes = crate::source::MAX_FILE_BYTES => "bytes in a file",
    SyntaxErrors = 50 => "syntax errors in a file",
    Nesting = 64 => "levels of nesting",
    Operators = 128 => "operators in one chain",
    ChainedBrackets = 12 => "nested brackets that each follow two operators",
    Traversal = 64 => "attribute reads and indexes in a row",

    ArgumentSteps = 1_000_000 => "steps for one argument",
    RunSteps = 5_000_000 => "steps for a module with one set of inputs",
    LoopElements = 20_000 => "elements of a loop",
    Instances = 20_000 => "instances of a block",
    ModuleCalls = 2_000 => "calls of one module",
    CallDepth = 16 => "calls or templates within each other",
    ValueSize = 200_000 => "members of a value",
    ValueDepth = 64 => "levels of a value",
    StringBytes = 1 << 20 => "bytes in a string",
    Comparisons = 1_000_000 => "comparisons in one function call",
    SearchSteps = 20_000_000 => "steps of one pattern search",
    FormatWidth = 2_000 => "characters of width in a format",
    ListedFiles = 5_000 => "files under one `fileset`",
    SchemaMembers = 2_000 => "members of one block in a provider's schema",

    RootSteps = 50_000_000 => "steps for all environments of one root",
    CallerEnvironments = 32 => "environments of a root that only calls the named modules",
    Workspaces = 32 => "workspaces that one module names",
    WitnessRuns = 1_500 => "trials of switches in one module",
    WitnessSwitches = 10 => "switches for one expression",
    ReviewedBlocks = 200_000 => "blocks under one root whose change is reviewed",
    Pairings = 4_000_000 => "comparisons of what has gone with what is new",

    ScriptStatements = 20_000 => "statements that a script runs",
    ScriptDepth = 48 => "statements within each other",
    ScriptWords = 256 => "elements of an array in a script",
    ScriptPasses = 32 => "passes of a loop in a script",
    ScriptValueBytes = 1 << 16 => "bytes in a variable of a script",
    ScriptAlternatives = 16 => "values that branches give a variable",
    MakeDepth = 8 => "includes or references within each other in a Makefile",
    References = 4 => "references in one value of a Makefile or a pipeline",
    JobAncestors = 16 => "jobs that a job extends",
    MatrixJobs = 256 => "jobs of one matrix",
    PipelineDepth = 8 => "actions, workflows, templates or references within each other",
    PipelineSteps = 50_000 => "steps that one pipeline runs",
    PipelineNodes = 100_000 => "nodes of a pipeline, with its aliases expanded",
    PathMatches = 5_000 => "paths that one pattern matches",
    Expansions = 5_000 => "environments that one command stands for",
    Guesses = 50_000 => "pairs of a command and a root that it may run in",
    UnitReads = 32 => "files that a terragrunt unit reads",
    UnitLocals = 500 => "locals in a terragrunt file",
}

impl Limit {
    /// Passes while `amount` is within the limit.
    pub fn admit(self, amount: usize) -> Result<(), Self> {
        if amount <= self.value() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.value(), self.what())
    }
}

#[cfg(test)]
mod tests {
    use super::Limit;

    #[test]
    fn the_manual_has_every_limit_and_no_other() {
        let (_, section) =
            include_str!("../docs/performance.md").split_once("\n## Limits").unwrap();
        let rows = section.lines().filter_map(|line| line.strip_prefix("| ")).skip(1);
        let documented = rows.map(|row| {
            let cells: Vec<_> = row.split(" | ").collect();
            format!("{} {}", cells[0].replace(',', ""), cells[1])
        });
        let all: Vec<_> = Limit::ALL.iter().map(ToString::to_string).collect();
        assert_eq!(documented.collect::<Vec<_>>(), all);
    }
}
