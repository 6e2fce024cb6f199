//! The findings that a team has accepted for now.

mod entries;
mod identity;
mod known;
mod recording;

pub use identity::Identifier;
pub(super) use identity::surroundings;
pub(super) use known::Known;
pub use recording::Recording;
