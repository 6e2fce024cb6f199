//! `tfsift fetch`, which puts remote modules and the schemas of providers into the user's cache.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::args::Fetch;
use super::terraform::{Failure, Installation, program_for};
use super::{Error, Outcome, fetch_modules, tell, working_dir, write};
use crate::config::Settings;
use crate::engine::{Need, Workspace};
use crate::language::Version;
use crate::limits::Limit;
use crate::providers::{
    Catalog, Pack, PrintedSchema, PrintedSchemas, ProviderAddress, Sample, cache_path,
};
use crate::source::Disk;

struct Cache(PathBuf);

pub(super) fn fetch(args: &Fetch) -> Result<Outcome, Error> {
    let mut settings = Settings::new(working_dir()?);
    settings.find_cache();
    let cache = Cache(settings.cache.clone().ok_or_else(|| {
        Error::Other("there is no home directory; set TFSIFT_CACHE_DIR".to_owned())
    })?);
    // Modules come first, as they bring in providers.
    let (has_modules, mut failures) = match args.schema {
        None => fetch_modules::fetch(args, &settings, &cache.0)?,
        Some(_) => Default::default(),
    };
    let needs = Workspace::new()?.needs(&settings, &args.paths)?;
    let mut of_providers: Vec<_> = match &args.schema {
        Some(path) => read_schemas(path)?
            .by_provider()
            .filter(|(address, _)| !address.is_built_in())
            .filter_map(|(address, schema)| import(&cache, &needs, &address, &schema).err())
            .collect(),
        None => needs
            .iter()
            .filter_map(|need| {
                learn(&cache, args, need)
                    .map_err(|failure| format!("cannot fetch {}: {failure}", describe(need)))
                    .err()
            })
            .collect(),
    };
    failures.append(&mut of_providers);
    if needs.is_empty() && !has_modules && args.schema.is_none() {
        tell("note", "no provider or remote module is used here");
    }
    failures.iter().for_each(|failure| tell("error", failure));
    Ok(if failures.is_empty() { Outcome::Clean } else { Outcome::CouldNotRun })
}

fn describe(need: &Need) -> String {
    format!("{} {}", need.address, need.constraint).trim_end().to_owned()
}

fn learn(cache: &Cache, args: &Fetch, need: &Need) -> Result<(), Failure> {
    if need.exact.is_some_and(|version| cache.has(&need.address, version)) {
        return Ok(());
    }
    tell("installing", &describe(need));
    let program = args.program.clone().unwrap_or_else(|| program_for(need.dialect));
    let installation = Installation::of(need, &program, &args.plugin_dir)?;
    let version = installation.version()?;
    if !cache.has(&need.address, version) {
        cache.keep(&need.address, version, &installation.schema()?)?;
    }
    Ok(())
}

fn read_schemas(path: &Path) -> Result<PrintedSchemas, Error> {
    let text =
        if path == "-" { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(path) };
    let text =
        text.map_err(|error| Error::Other(format!("cannot read `{}`: {error}", path.display())))?;
    // The error's own words would quote the file.
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        Error::Other(format!(
            "`{}` is not what `providers schema -json` prints (line {}, column {})",
            path.display(),
            error.line(),
            error.column()
        ))
    })
}

/// A printed schema does not say which version it is of, so the project has to.
fn import(
    cache: &Cache,
    needs: &BTreeSet<Need>,
    address: &ProviderAddress,
    schema: &PrintedSchema,
) -> Result<(), String> {
    let versions: BTreeSet<_> =
        needs.iter().filter(|need| need.address == *address).map(|need| need.exact).collect();
    match *Vec::from_iter(versions) {
        [] => {
            tell("skipped", &format!("{address}, which is not used here"));
            Ok(())
        }
        [Some(version)] if cache.has(address, version) => Ok(()),
        [Some(version)] => cache
            .keep(address, version, schema)
            .map_err(|error| format!("cannot keep {address}: {error}")),
        _ => Err(format!(
            "cannot tell which version of {address} that is; name the directory with the lock file that it was printed in"
        )),
    }
}

impl Cache {
    /// Says so if the release is known, from the cache or the binary.
    fn has(&self, address: &ProviderAddress, version: Version) -> bool {
        let is_known = Catalog::new(Some(self.0.clone())).facts(&Disk, address).has(version);
        if is_known {
            tell("known", &format!("{address} {}", version.in_full()));
        }
        is_known
    }

    fn keep(
        &self,
        address: &ProviderAddress,
        version: Version,
        schema: &PrintedSchema,
    ) -> io::Result<()> {
        Limit::SchemaMembers
            .admit(schema.width())
            .map_err(|limit| io::Error::other(format!("it is past the limit of {limit}")))?;
        let bytes =
            Pack::write_release(Sample { version, is_last: false, is_bundled: false }, schema)
                .map_err(io::Error::other)?;
        write::write(&cache_path(&self.0, address, version), &bytes)?;
        tell("learnt", &format!("{address} {}", version.in_full()));
        Ok(())
    }
}
