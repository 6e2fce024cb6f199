//! Reads the small projects that rule pages and suites spell out. See docs/testing.md.

use std::path::Path;

use super::Project;

const BEFORE: &str = "before/";

/// The fenced blocks of one `##` section, each named by the line before it.
pub struct Example {
    pub title: String,
    pub text: String,
    pub files: Vec<(String, String)>,
    /// Those named `before/PATH`, which are what git's last commit holds.
    pub before: Vec<(String, String)>,
    /// What a `diff` block holds.
    pub diff: Option<String>,
}

pub fn examples(path: impl AsRef<Path>) -> Vec<Example> {
    let markdown = std::fs::read_to_string(path).expect("a readable page");
    let sections = markdown.split("\n## ").skip(1).filter_map(|section| section.split_once('\n'));
    sections.map(|(title, text)| example(title, text)).filter(|it| !it.files.is_empty()).collect()
}

fn example(title: &str, text: &str) -> Example {
    let (mut files, mut diff) = (Vec::new(), None);
    for pair in text.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let lead = pair[0].trim_end().lines().last().unwrap_or_default();
        let name = lead.strip_prefix('`').and_then(|it| it.strip_suffix("`:"));
        match pair[1].split_once('\n').unwrap_or_default() {
            ("diff", lines) => diff = Some(lines.to_owned()),
            (_, content) => files.push((name.unwrap_or("main.tf").to_owned(), content.to_owned())),
        }
    }
    let before = files.extract_if(.., |(path, _)| path.starts_with(BEFORE));
    let before = before.map(|(path, text)| (path[BEFORE.len()..].to_owned(), text)).collect();
    Example { title: title.to_owned(), text: text.to_owned(), files, before, diff }
}

impl Example {
    pub fn project(&self) -> Project {
        // JSON has no comments.
        self.respelt(
            |path, text| if path.contains(".json") { without_notes(text) } else { text.to_owned() },
        )
    }

    /// The project without the comments that announce findings.
    pub fn plain_project(&self) -> Project {
        self.respelt(|_, text| without_notes(text))
    }

    pub fn respelt(&self, respell: impl Fn(&str, &str) -> String) -> Project {
        let project = self.earlier_project();
        self.change(&project, respell);
        project
    }

    /// The project as it was `before`, and as a repository if that is anything.
    pub fn earlier_project(&self) -> Project {
        let project = Project::new(&[]);
        self.before.iter().for_each(|(path, text)| project.write(path, text));
        if self.before.is_empty() { project } else { project.committed() }
    }

    /// Makes the earlier project the present one. An empty block deletes its file.
    pub fn change(&self, project: &Project, respell: impl Fn(&str, &str) -> String) {
        for (path, text) in &self.files {
            if text.is_empty() && self.before.iter().any(|(earlier, _)| earlier == path) {
                std::fs::remove_file(project.path().join(path)).expect("a file");
            } else {
                project.write(path, respell(path, text));
            }
        }
    }

    /// `args`, and the revision to compare with if there is one.
    pub fn args<'a>(&self, args: &[&'a str]) -> Vec<&'a str> {
        let revision: &[_] =
            if self.before.is_empty() { &[] } else { &["--changed-since", "HEAD"] };
        [args, revision].concat()
    }
}

pub fn without_notes(text: &str) -> String {
    text.lines().fold(String::new(), |plain, line| {
        let starts =
            ["# error: ", "# warning: ", "# notice: "].iter().filter_map(|it| line.find(it));
        plain + starts.min().map_or(line, |at| line[..at].trim_end()) + "\n"
    })
}
