//! The one place that decides whether a finding counts, and how much.

use super::Severity;

/// A reason why a finding may not be what its rule's severity says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Doubt {
    #[error("Terraform accepts it")]
    Accepted,
    #[error("it makes no difference")]
    Harmless,

    #[error("nothing shows that it was meant to have an effect")]
    Leftover,
    #[error("it seems to be done on purpose")]
    OnPurpose,
    #[error("the provider's own default may be the same")]
    ProviderDefault,
    #[error("the remedy for an earlier finding mends it too")]
    SameRemedy,
    #[error("Terraform keeps it out of its log")]
    KeptFromLog,
    #[error("earlier releases of terragrunt accept it")]
    NewerTerragrunt,

    #[error("it lies in an example, whose values may be made up")]
    Illustration,
    #[error("a blank may only say that a value has to be given")]
    BlankForRequired,
    #[error("a default of null may only say that a value has to be given")]
    NullForRequired,
    #[error("those who run a root choose its release")]
    OwnRelease,
    #[error("it needs the defaults of variables")]
    OnlyWithDefaults,
    #[error("it needs some switches set in one way")]
    OnlyWithSwitches,
    #[error("it needs switches set in a way that nothing in the project shows")]
    UnusedCombination,
    #[error("it is not sure that Terraform runs with these values")]
    InputsNotSure,
    #[error("no command is known to load the file")]
    MayNotBeLoaded,
    #[error("the value may be a placeholder, or be changed out of sight")]
    Placeholder,
    #[error("a value has yet to be filled in")]
    ToBeFilledIn,
    #[error("nothing shows that the module is run as a root")]
    MayOnlyBeCalled,

    #[error("it fails only if a condition lets it run")]
    BehindCondition,
    #[error("a condition may keep it from running with this value")]
    MayNeverRun,
    #[error("`try` or `can` hides the failure")]
    Caught,
    #[error("the block around it may never be generated")]
    MayNotBeGenerated,
    #[error("every caller may switch the module off")]
    MayHaveNoInstance,
    #[error("Terraform does not evaluate a provider that nothing uses")]
    IdleProvider,
    #[error("the value is known once its resource exists")]
    KnownOnceApplied,
    #[error("it seems to be there to stop a run with a message")]
    MeantToFail,
    #[error("an instance may have that key")]
    MayBeInstanceKey,

    #[error("{0}")]
    NotWhole(Gap),
    #[error("the files seem to be parts of other modules")]
    MayBeSnippets,
    #[error("terragrunt or a script may add to the module")]
    MayBeAddedTo,

    #[error("a script copies a file that names it to a place that is not known")]
    MayBeCopiedTo,
    #[error("OpenTofu accepts it")]
    OtherDialect,
    #[error("a caller may pass that configuration")]
    CallerMayPassIt,
    #[error("a script runs `init -upgrade`")]
    MayBeUpgraded,
    #[error("`-generate-config-out` may be about to write it")]
    MayBeGenerated,
    #[error("it needs a workspace that the code names")]
    OnlyInWorkspace,
    #[error("so much fails in that workspace that it seems not to be in use")]
    UnusedWorkspace,
    #[error("Terraform does not look into a connection that no provisioner uses")]
    IdleConnection,
    #[error("a newer release may have it")]
    NewerRelease,
    #[error("some of the releases that the module admits accept it")]
    SomeReleases,
    #[error("the releases that the module admits accept it")]
    OtherRelease,
    #[error("an older version of the provider, which is admitted too, takes it")]
    OlderProvider,
    #[error("a later version of the provider may take it")]
    LaterProvider,
    #[error("a version of the provider that tfsift has no facts for may take it")]
    UnsampledProvider,
    #[error("the cloud may have added it since tfsift's facts were read")]
    NewInCloud,
    #[error("`validate` passes over it, as something beside it is not known then")]
    BesideUnknown,
    #[error("Terraform accepts it while the value is null")]
    MayBeNull,
    #[error("Terraform may get another revision of the module")]
    OtherRevision,
    #[error("it rests on another stack's code, or on a copy of a module that `init` may not pick")]
    Borrowed,
    #[error("the unit seems to be run from another place")]
    UnitRunsElsewhere,
    #[error("the module seems to hold no resource")]
    HoldsNothing,
    #[error("its own name changes too, which may replace it in any case")]
    RenamedInCloud,
    #[error("the module seems to have no caller outside the project")]
    OwnCallersOnly,
    #[error("a mock stands in for it")]
    Mocked,
    #[error("a provider may have an argument of that name")]
    ProviderMayTakeIt,
    #[error("terragrunt's functions differ from Terraform's")]
    OtherTool,

    #[error("the command may be run in another directory or checkout")]
    StartedAnywhere,
    #[error("the runner's file system may ignore the case of letters")]
    MayIgnoreCase,
    #[error("an earlier step may make it")]
    MadeEarlier,
    #[error("an earlier step may set it")]
    SetEarlier,
    #[error("the runner, a program or a remote workspace may set it")]
    SetUnseen,
    #[error("what fills it in may bring its own quotes")]
    MayHoldQuotes,
    #[error("some value of the variable is not known")]
    UnseenValue,
    #[error("it reads a value that is not known")]
    Undecided,
    #[error("its instances differ without that")]
    DifferAnyway,
    #[error("one environment may well use what another has")]
    MayBeShared,

    #[error("a build step may write the file")]
    MayBeBuilt,
    #[error("a script names the file, and may write it")]
    NamedByScript,
    #[error("another module seems to write the file")]
    WrittenByModule,
    #[error("the file is of a kind that a build step writes")]
    Artifact,
    #[error("git ignores the path, or has not checked it out")]
    NotInCheckout,
    #[error("each user may bring the file along")]
    NamedByInput,
}

/// What keeps the files in a directory from being all of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Gap {
    /// The names of all its declarations are known, but not all that those refer to.
    #[error("a block of the module cannot be read")]
    UnreadBlock,
    #[error("a file of the module cannot be read")]
    UnreadFile,
    #[error("a file of the module has yet to be rendered or decrypted")]
    Unprepared,
    #[error("terragrunt copies these files over another module")]
    Overlay,
    #[error("these files are linked or copied into other modules")]
    Fragment,
    #[error("the directory is named for holding parts of other modules")]
    Parts,
    /// A guess, from a name that whole modules have too.
    #[error("the directory seems to hold parts of other modules")]
    Snippets,
}

enum Weight {
    AtMost(Severity),
    Unchecked,
    /// It takes nothing from a certainty, but beside another doubt leaves too little to report.
    Decisive,
}

impl Doubt {
    fn weight(self) -> Weight {
        match self {
            Self::Harmless
            | Self::Leftover
            | Self::OnPurpose
            | Self::SameRemedy
            | Self::KeptFromLog
            | Self::NewerTerragrunt
            | Self::ProviderDefault
            | Self::Illustration
            | Self::BlankForRequired
            | Self::NullForRequired
            | Self::OwnRelease
            | Self::RenamedInCloud
            | Self::UnusedCombination => Weight::AtMost(Severity::Notice),
            Self::Accepted
            | Self::OnlyWithDefaults
            | Self::OnlyWithSwitches
            | Self::InputsNotSure
            | Self::MayNotBeLoaded
            | Self::Placeholder
            | Self::MayOnlyBeCalled
            | Self::BehindCondition
            | Self::Caught
            | Self::MayNotBeGenerated
            | Self::MayHaveNoInstance
            | Self::IdleProvider
            | Self::KnownOnceApplied
            | Self::MayBeInstanceKey
            | Self::MayBeSnippets
            | Self::MayBeCopiedTo
            | Self::NewerRelease
            | Self::SomeReleases
            | Self::OlderProvider
            | Self::LaterProvider
            | Self::MayBeNull
            | Self::BesideUnknown
            | Self::OtherRevision
            | Self::Borrowed
            | Self::Mocked
            | Self::ProviderMayTakeIt
            | Self::OtherDialect
            | Self::MayBeUpgraded
            | Self::MayBeGenerated
            | Self::OnlyInWorkspace
            | Self::IdleConnection
            | Self::MayBeBuilt => Weight::AtMost(Severity::Warning),
            Self::MeantToFail => Weight::Decisive,
            Self::MayNeverRun
            | Self::NotWhole(_)
            | Self::MayBeAddedTo
            | Self::OtherRelease
            | Self::UnsampledProvider
            | Self::NewInCloud
            | Self::OtherTool
            | Self::UnitRunsElsewhere
            | Self::ToBeFilledIn
            | Self::NamedByScript
            | Self::WrittenByModule
            | Self::Artifact
            | Self::NotInCheckout
            | Self::CallerMayPassIt
            | Self::UnusedWorkspace
            | Self::OwnCallersOnly
            | Self::HoldsNothing
            | Self::StartedAnywhere
            | Self::MayIgnoreCase
            | Self::MadeEarlier
            | Self::SetEarlier
            | Self::SetUnseen
            | Self::MayHoldQuotes
            | Self::UnseenValue
            | Self::Undecided
            | Self::DifferAnyway
            | Self::MayBeShared
            | Self::NamedByInput => Weight::Unchecked,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Report(Severity),
    /// It is not reported, but counted as unchecked.
    Unchecked(Doubt),
}

impl Verdict {
    /// `severity` is what the finding has if nothing is in doubt.
    pub fn of(mut severity: Severity, doubts: &[Doubt]) -> Self {
        for &doubt in doubts {
            match doubt.weight() {
                Weight::AtMost(most) => severity = severity.min(most),
                Weight::Decisive if doubts.iter().all(|other| *other == doubt) => {}
                Weight::Decisive | Weight::Unchecked => return Self::Unchecked(doubt),
            }
        }
        Self::Report(severity)
    }

    /// Whether a failure with these doubts is reported at all.
    pub fn reports(doubts: &[Doubt]) -> bool {
        Self::of(Severity::Error, doubts).severity().is_some()
    }

    pub fn severity(self) -> Option<Severity> {
        if let Self::Report(severity) = self { Some(severity) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_doubt_decides() {
        let verdict = |doubts: &[Doubt]| Verdict::of(Severity::Error, doubts);
        assert_eq!(verdict(&[]), Verdict::Report(Severity::Error));
        assert_eq!(verdict(&[Doubt::Harmless, Doubt::Caught]), Verdict::Report(Severity::Notice));
        assert_eq!(
            verdict(&[Doubt::Caught, Doubt::OtherTool]),
            Verdict::Unchecked(Doubt::OtherTool)
        );
        assert_eq!(
            Verdict::of(Severity::Notice, &[Doubt::Caught]),
            Verdict::Report(Severity::Notice)
        );
    }

    #[test]
    fn a_deliberate_failure_is_an_error_only_when_it_is_certain() {
        let verdict = |doubts: &[Doubt]| Verdict::of(Severity::Error, doubts);
        assert_eq!(verdict(&[Doubt::MeantToFail]), Verdict::Report(Severity::Error));
        let doubts = [Doubt::BehindCondition, Doubt::MeantToFail];
        assert_eq!(verdict(&doubts), Verdict::Unchecked(Doubt::MeantToFail));
    }
}
