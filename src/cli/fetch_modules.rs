//! Brings remote modules into the cache, through the user's own `terraform get`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;

use super::args::Fetch;
use super::terraform::{Failure, Scratch, program_for};
use super::{Error, interrupts, tell};
use crate::config::Settings;
use crate::engine::Workspace;
use crate::model::{Download, Manifest, ModuleCache, ModuleSource, Package, Request};
use crate::source::{Disk, paths};

/// The name of the one call in a scratch directory.
const CALL: &str = "wanted";

struct Fetcher<'f> {
    cache: &'f Path,
    /// What this run has fetched or tried to, each with its constraint.
    settled: BTreeSet<(Package, Option<String>)>,
}

/// Returns whether there were any, and a sentence for each that failed.
pub(super) fn fetch(
    args: &Fetch,
    settings: &Settings,
    cache: &Path,
) -> Result<(bool, Vec<String>), Error> {
    let (mut fetcher, mut failures) = (Fetcher { cache, settled: BTreeSet::new() }, Vec::new());
    // A package may hold modules that `get` did not look into, and those may call others.
    loop {
        let mut requests = Workspace::new()?.requests(settings, &args.paths)?;
        requests.retain(|request, _| !fetcher.settled.contains(&key(request)));
        if requests.is_empty() {
            return Ok((!fetcher.settled.is_empty(), failures));
        }
        let mut seen = BTreeSet::new();
        requests.retain(|request, _| seen.insert(key(request)));
        for ((request, dialect), at) in requests.iter().zip(1..) {
            let is_new = fetcher.settled.insert(key(request));
            if !is_new
                || (request.is_pinned()
                    && ModuleCache::new(&Disk, Some(cache)).find(&Disk, request).is_some())
            {
                tell("known", &request.to_string());
                continue;
            }
            tell("fetching", &format!("{request} ({at} of {})", requests.len()));
            let program = args.program.clone().unwrap_or_else(|| program_for(*dialect));
            if let Err(failure) = fetcher.get(&program, request) {
                failures.push(format!(
                    "cannot fetch {request}: {}",
                    Request::without_credentials(&failure.to_string())
                ));
            }
        }
    }
}

fn required_arguments(complaint: &str) -> Vec<String> {
    let words: Vec<_> = complaint.split_whitespace().collect();
    let named = words
        .windows(4)
        .filter(|run| run[0] == "argument" && run[2] == "is" && run[3].starts_with("required"));
    named.map(|run| run[1].trim_matches('"').to_owned()).collect()
}

fn key(request: &Request) -> (Package, Option<String>) {
    (request.package.clone(), request.version.clone())
}

impl Fetcher<'_> {
    fn get(&mut self, program: &Path, request: &Request) -> Result<(), Failure> {
        let mut call = json!({ "source": request.source });
        if let Some(version) = request.version.as_deref().filter(|_| request.is_in_registry()) {
            call["version"] = version.into();
        }
        // It lies on the file system of the cache, so that a package gets there in one step.
        fs::create_dir_all(self.cache)?;
        let get = |call: &serde_json::Value| {
            let scratch = Scratch::new(program, self.cache, &json!({ "module": { CALL: call } }))?;
            scratch.run(&["get", "-no-color"]).map(|_| scratch)
        };
        // Terraform wants the module's required arguments even for this, and names them.
        let scratch = get(&call).or_else(|failure| {
            let names = required_arguments(&failure.to_string());
            names.iter().for_each(|name| call[name] = serde_json::Value::Null);
            if names.is_empty() { Err(failure) } else { get(&call) }
        })?;

        let dir = Path::new(Manifest::DATA_DIR).join(Manifest::DIR);
        let manifest = Manifest::read(&Disk, &scratch.path().join(&dir)).ok_or(Failure::Silent)?;
        for download in &manifest.modules {
            let source = if download.key == CALL { &request.source } else { &download.source };
            if let Some((package, subdirectory)) =
                ModuleSource::parse(source).package().filter(|_| !download.key.is_empty())
            {
                self.keep(
                    scratch.path(),
                    &dir.join(&download.key),
                    download,
                    &package,
                    subdirectory,
                )?;
                self.settled.extend(download.version.is_empty().then_some((package, None)));
            }
        }
        Ok(())
    }

    /// Moves a package from `files` in `scratch` to its place.
    fn keep(
        &self,
        scratch: &Path,
        files: &Path,
        download: &Download,
        package: &Package,
        subdirectory: &str,
    ) -> io::Result<()> {
        let within = download.dir.strip_prefix(files).map_err(io::Error::other)?;
        let depth =
            paths::normalize(subdirectory.as_ref()).iter().filter(|part| *part != ".").count();
        let top = within.ancestors().nth(depth).unwrap_or(Path::new(""));

        let entry = scratch.join(&download.key);
        fs::create_dir(&entry)?;
        fs::rename(scratch.join(files), entry.join(ModuleCache::FILES))?;
        fs::write(entry.join(ModuleCache::TOP), top.as_os_str().as_encoded_bytes())?;
        // It is large, and its configuration may hold credentials.
        absent_or(fs::remove_dir_all(entry.join(ModuleCache::FILES).join(".git")))?;

        let version = Some(download.version.trim_start_matches('v')).filter(|it| !it.is_empty());
        let place: PathBuf = [
            self.cache,
            ModuleCache::DIR.as_ref(),
            package.digest().as_ref(),
            version.unwrap_or(ModuleCache::UNVERSIONED).as_ref(),
        ]
        .iter()
        .collect();
        fs::create_dir_all(paths::parent(&place))?;
        interrupts::put_off(|| {
            // A branch moves on, and its older copy goes with the scratch directory.
            if version.is_none() && !package.is_pinned() {
                absent_or(fs::rename(
                    &place,
                    entry.with_file_name(format!("old {}", download.key)),
                ))?;
            }
            // Another run may have been quicker.
            fs::rename(&entry, &place)
                .or_else(|error| if place.is_dir() { Ok(()) } else { Err(error) })
        })?;
        tell("fetched", format!("{package} {}", version.unwrap_or_default()).trim_end());
        Ok(())
    }
}

fn absent_or(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
