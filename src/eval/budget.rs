use crate::limits::Limit;

/// The steps of work that takes far longer, or far more memory, than one expression.
pub(super) mod cost {
    pub const JOINED_MEMBER: usize = 4;
    pub const MODULE_CALL: usize = 25;
    pub const FILE: usize = 30;
}

/// The limits on evaluation that a test can lower, to show that running out adds no error.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub steps_per_attribute: usize,
    pub steps_per_run: usize,
    pub elements: usize,
    pub instances: usize,
    pub specialisations: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            steps_per_attribute: Limit::ArgumentSteps.value(),
            steps_per_run: Limit::RunSteps.value(),
            elements: Limit::LoopElements.value(),
            instances: Limit::Instances.value(),
            specialisations: Limit::ModuleCalls.value(),
        }
    }
}

impl Budget {
    pub(super) fn admit(&self, limit: Limit, amount: usize) -> Result<(), Limit> {
        let most = match limit {
            Limit::LoopElements => self.elements,
            Limit::Instances => self.instances,
            Limit::ModuleCalls => self.specialisations,
            _ => limit.value(),
        };
        if amount <= most { Ok(()) } else { Err(limit) }
    }
}
