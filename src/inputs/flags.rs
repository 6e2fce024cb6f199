//! How Terraform splits the words of its command line.

/// The flags whose value may be the next word.
const WITH_VALUE: [&str; 15] = [
    "backend-config",
    "backup",
    "filter",
    "from-module",
    "generate-config-out",
    "lock-timeout",
    "out",
    "parallelism",
    "plugin-dir",
    "replace",
    "state",
    "state-out",
    "target",
    "var",
    "var-file",
];

pub(super) enum Piece<'w, W> {
    /// A word that belongs to no flag.
    Plain(&'w W),
    /// A name without its dashes, its value, and the word that has the value.
    Flag(&'w str, &'w str, &'w W),
}

/// Flags without a value are left out.
pub(super) fn pieces<W>(words: &[W], text: fn(&W) -> &str) -> Vec<Piece<'_, W>> {
    let (mut pieces, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let flag = text(word).trim_start_matches('-');
        pieces.extend(match flag.split_once('=') {
            _ if flag == text(word) => Some(Piece::Plain(word)),
            Some((name, value)) => Some(Piece::Flag(name, value, word)),
            None if WITH_VALUE.contains(&flag) => {
                words.next().map(|next| Piece::Flag(flag, text(next), next))
            }
            None => None,
        });
    }
    pieces
}
