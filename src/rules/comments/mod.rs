//! The check itself: the comments that silence other rules, and what is left unchecked.

mod incomplete_check;
mod invalid_ignore;
mod unused_ignore;
