//! The variables of a shell, of `make`, or of a CI job.

use std::collections::BTreeMap;

use crate::inputs::spelling::hole;
use crate::inputs::{Assignment, Loss};
use crate::limits::Limit;
use crate::source::{SourceFile, Span, kind};

/// The most assignments that a value is traced back to.
const MAX_PARTS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
struct Setting {
    text: String,
    spans: (Span, Span),
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Variable {
    /// More than one when branches of a script set it differently.
    settings: Vec<Setting>,
    /// The places of the assignments from which its values were put together.
    parts: Vec<Span>,
    elements: Option<Vec<String>>,
    traits: Traits,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Traits: u8 {
        const EXPORTED = 1;
        /// On some path it has no value, or another.
        const UNCERTAIN = 1 << 1;
        /// The script reads it.
        const READ = 1 << 2;
        /// A program has been started with it, or it came from outside the shell.
        const SEEN = 1 << 3;
        const SECRET = 1 << 4;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Variables {
    all: BTreeMap<String, Variable>,
    /// What the reads since the last [`Self::start_value`] have drawn on.
    drawn: Drawn,
    /// Whether something may have set variables that are not in sight.
    has_unseen: bool,
    /// Whether branches gave a variable of Terraform more values than are kept.
    pub has_lost_alternatives: bool,
}

#[derive(Clone, Debug, Default)]
struct Drawn {
    parts: Vec<Span>,
    traits: Traits,
}

impl Variables {
    /// Starts putting a value together from other variables.
    pub fn start_value(&mut self) {
        self.drawn = Drawn::default();
    }

    pub fn set(&mut self, name: &str, text: String, file: &SourceFile, spans: (Span, Span)) {
        let text = if text.len() > Limit::ScriptValueBytes.value() { hole(name) } else { text };
        let Drawn { parts, traits: drawn } = std::mem::take(&mut self.drawn);
        let variable = self.all.entry(name.to_owned()).or_default();
        let mut traits =
            (variable.traits & (Traits::EXPORTED | Traits::READ)) | (drawn & Traits::SECRET);
        traits.set(Traits::SECRET, traits.contains(Traits::SECRET) || kind::is_dotenv(&file.path));
        *variable =
            Variable { settings: vec![Setting { text, spans }], parts, elements: None, traits };
    }

    /// Sets a variable that comes from outside the shell.
    pub fn inherit(&mut self, name: &str, text: String, file: &SourceFile, spans: (Span, Span)) {
        self.set(name, text, file, spans);
        self.add(name, Traits::EXPORTED | Traits::SEEN);
    }

    pub fn set_elements(&mut self, name: &str, elements: Vec<String>) {
        self.all.entry(name.to_owned()).or_default().elements = Some(elements);
    }

    fn add(&mut self, name: &str, traits: Traits) {
        self.all.entry(name.to_owned()).or_default().traits |= traits;
    }

    pub fn export(&mut self, name: &str) {
        self.add(name, Traits::EXPORTED);
    }

    pub fn export_all(&mut self) {
        self.all.values_mut().for_each(|it| it.traits |= Traits::EXPORTED);
    }

    /// After a command that may have changed the variable.
    pub fn doubt(&mut self, name: &str) {
        if self.has(name) {
            self.add(name, Traits::UNCERTAIN);
        }
    }

    /// After a command that may have done anything to any variable.
    pub fn doubt_all(&mut self) {
        self.all.values_mut().for_each(|it| it.traits |= Traits::UNCERTAIN | Traits::READ);
    }

    /// After something that may have set variables which are not in sight.
    pub fn note_unseen(&mut self) {
        self.has_unseen = true;
        self.all
            .iter_mut()
            .filter(|it| !it.0.starts_with("TF_VAR_"))
            .for_each(|it| it.1.traits |= Traits::UNCERTAIN);
    }

    pub fn has_unseen(&self) -> bool {
        self.has_unseen
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains_key(name)
    }

    /// Goes back to the state `before` a subshell, remembering what that read or was given.
    pub fn restore(&mut self, mut before: Self) {
        for (name, variable) in &mut before.all {
            variable.traits |= self
                .all
                .get(name)
                .map_or(Traits::READ, |it| it.traits & (Traits::READ | Traits::SEEN));
        }
        *self = before;
    }

    /// What a script gets that is started with these.
    pub fn of_child(&self) -> Self {
        let mut child = self.clone();
        child.all.retain(|_, variable| variable.traits.contains(Traits::EXPORTED));
        child
    }

    pub fn unset(&mut self, name: &str) {
        self.all.remove(name);
    }

    /// The value of `name`, if it has just one.
    pub fn get(&self, name: &str) -> Option<&str> {
        let variable = self.all.get(name).filter(|it| !it.traits.contains(Traits::UNCERTAIN))?;
        if let [only] = &*variable.settings { Some(&only.text) } else { None }
    }

    /// The value that a program surely gets for `name`, and where it is set.
    pub fn exported(&self, name: &str) -> Option<(&str, (Span, Span))> {
        let (text, variable) = (self.get(name)?, self.all.get(name)?);
        let is_plain =
            variable.traits.contains(Traits::EXPORTED) && !variable.traits.contains(Traits::SECRET);
        is_plain.then(|| (text, variable.settings[0].spans))
    }

    /// The value of `name` or a hole, as part of the value that is being put together.
    pub fn read(&mut self, name: &str) -> String {
        if let Some(variable) = self.all.get_mut(name) {
            variable.traits |= Traits::READ;
            let places =
                variable.parts.iter().copied().chain(variable.settings.iter().map(|it| it.spans.1));
            self.drawn.parts.extend(places);
            self.drawn.parts.truncate(MAX_PARTS);
            self.drawn.traits |= variable.traits;
        }
        // An empty value is a placeholder, which something fills in before it is used.
        self.get(name).filter(|it| !it.is_empty()).map_or_else(|| hole(name), str::to_owned)
    }

    /// The places of the assignments that the value being put together draws on.
    pub fn drawn_on(&self) -> Vec<Span> {
        self.drawn.parts.clone()
    }

    /// Whether the value that is being put together draws on a secret.
    pub fn draws_on_secret(&self) -> bool {
        self.drawn.traits.contains(Traits::SECRET)
    }

    pub fn elements(&self, name: &str) -> Option<&[String]> {
        self.all.get(name).filter(|it| !it.traits.contains(Traits::UNCERTAIN))?.elements.as_deref()
    }

    /// Notes that a program starts, and gets the exported variables.
    pub fn start_program(&mut self) {
        self.all
            .values_mut()
            .filter(|it| it.traits.contains(Traits::EXPORTED))
            .for_each(|it| it.traits |= Traits::SEEN);
    }

    /// Adds the variables of `other`, which replace these.
    pub fn extend(&mut self, other: &Self) {
        self.all.extend(other.all.clone());
        self.has_unseen |= other.has_unseen;
    }

    /// The state after a branch that may or may not have run, given the state `before` it.
    pub fn merge(&mut self, before: Self) {
        for (name, variable) in &mut self.all {
            let earlier = before.all.get(name).map_or(&[][..], |it| &it.settings);
            if variable.settings != earlier {
                variable.traits |= Traits::UNCERTAIN;
                let missing: Vec<_> =
                    earlier.iter().filter(|it| !variable.settings.contains(it)).cloned().collect();
                variable.settings.splice(..0, missing);
                let kept = Limit::ScriptAlternatives.value();
                self.has_lost_alternatives |=
                    variable.settings.len() > kept && name.starts_with("TF_VAR_");
                variable.settings.truncate(kept);
            }
        }
        for (name, mut variable) in before.all {
            variable.traits |= Traits::UNCERTAIN;
            self.all.entry(name).or_insert(variable);
        }
    }

    /// The variables that are meant for Terraform, whether they reach it or not.
    pub fn for_terraform(&self) -> impl Iterator<Item = Assignment<'static>> {
        self.all.iter().flat_map(|(name, variable)| variable.assignments(name))
    }

    /// Those of them that nothing has read or been started with.
    pub fn unseen(&self) -> impl Iterator<Item = Assignment<'static>> {
        let unseen =
            self.all.iter().filter(|(_, it)| !it.traits.intersects(Traits::SEEN | Traits::READ));
        unseen.flat_map(|(name, variable)| variable.assignments(name))
    }

    /// Whether an assignment that missed Terraform was of no other use either.
    pub fn is_idle(&self, assignment: &Assignment) -> bool {
        self.all.get(&format!("TF_VAR_{}", assignment.name)).is_some_and(|variable| {
            !variable.traits.contains(Traits::READ)
                && (variable.elements.is_some() || !variable.traits.contains(Traits::EXPORTED))
        })
    }
}

impl Variable {
    fn assignments<'v>(&'v self, name: &'v str) -> impl Iterator<Item = Assignment<'static>> + 'v {
        self.settings.iter().filter_map(move |setting| {
            let assignment =
                Assignment::from_environment(name, setting.spans, setting.text.clone())?;
            let loss = match (&self.elements, self.traits.contains(Traits::EXPORTED)) {
                (Some(_), _) => Some(Loss::Array),
                (None, is_exported) => (!is_exported).then_some(Loss::NotExported),
            };
            // A name with the wrong prefix is only meant for Terraform if it is exported.
            (assignment.loss.is_none() || loss.is_none()).then(|| Assignment {
                loss: assignment.loss.or(loss),
                parts: self.parts.clone(),
                is_certain: !self.traits.contains(Traits::UNCERTAIN),
                is_secret: self.traits.contains(Traits::SECRET),
                ..assignment
            })
        })
    }
}
