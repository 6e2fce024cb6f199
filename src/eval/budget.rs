//! Limits on work. They count steps, never time, so every machine gives the same findings.
//! Running out makes a value unknown, which is silent.

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For one argument of a block.
    pub steps_per_attribute: usize,
    /// For a module with one set of inputs, and all that it calls.
    pub steps_per_run: usize,
    /// Elements over which a loop is unrolled.
    pub elements: usize,
    /// Instances of a block that are evaluated one by one.
    pub instances: usize,
    /// Times that one run evaluates one module with a caller's arguments.
    pub specialisations: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            steps_per_attribute: 100_000,
            steps_per_run: 5_000_000,
            elements: 1_000,
            instances: 32,
            specialisations: 16,
        }
    }
}

/// Members in one value, at every depth.
pub const MAX_VALUE_SIZE: usize = 50_000;
pub const MAX_VALUE_DEPTH: usize = 64;
pub const MAX_STRING_BYTES: usize = 1 << 20;
/// Module calls within module calls, or templates within templates.
pub const MAX_CALL_DEPTH: usize = 16;
