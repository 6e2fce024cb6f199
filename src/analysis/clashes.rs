//! Two resources that would take the same name in one place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use crate::eval::{Program, Reach, Sighting, SightingKind};
use crate::model::Configuration;
use crate::source::Name;

/// Where no two may share a name, and that name.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    type_name: &'a str,
    /// The local name and the alias of the provider's configuration.
    provider: Configuration<'a>,
    region: Option<Name>,
    name: Name,
}

/// The first claim of each identity.
type Holders<'a> = FxHashMap<Identity<'a>, Sighting<'a>>;

/// Replaces the claims of each world with its clashes. The open world comes first. What it claims holds
/// in the others too, which repeat only some of that.
pub(super) fn find<'a>(program: &Program<'a>, worlds: &mut [World<'a>]) {
    let Some((open, others)) = worlds.split_first_mut() else { return };
    let (general, addresses) = settle(program, open, &Holders::default(), &FxHashSet::default());
    for world in others {
        settle(program, world, &general, &addresses);
    }
}

/// Gives the holders that the world adds, and the addresses of all that claim anything.
fn settle<'a>(
    program: &Program<'a>,
    world: &mut World<'a>,
    general: &Holders<'a>,
    settled: &FxHashSet<String>,
) -> (Holders<'a>, FxHashSet<String>) {
    let is_claim = |sighting: &mut Sighting| matches!(sighting.kind, SightingKind::Claim { .. });
    let claims: Vec<_> = world.sightings.extract_if(.., is_claim).collect();
    let (mut holders, mut addresses, mut reported) =
        (Holders::default(), FxHashSet::default(), FxHashSet::default());
    for claim in claims.into_iter().filter(|claim| claim.reach == Reach::Always) {
        let (Some(identity), SightingKind::Claim { name, .. }) =
            (identity(program, &claim), &claim.kind)
        else {
            continue;
        };
        let address = claim.context.address(program);
        if settled.contains(&address) || !addresses.insert(address) {
            continue;
        }
        match general.get(&identity).or_else(|| holders.get(&identity)) {
            Some(first)
                if reported
                    .insert((claim.expr.id(), claim.context.call_sites().collect::<Vec<_>>())) =>
            {
                let kind =
                    SightingKind::Clash(name.clone(), first.expr, Box::new(first.context.clone()));
                world.sightings.push(Sighting { kind, ..claim });
            }
            Some(_) => {}
            None => drop(holders.insert(identity, claim)),
        }
    }
    (holders, addresses)
}

fn identity<'a>(program: &Program<'a>, claim: &Sighting<'a>) -> Option<Identity<'a>> {
    let (SightingKind::Claim { name, region }, site) = (&claim.kind, claim.context.site?) else {
        return None;
    };
    Some(Identity {
        type_name: program.project.decl(site).address.type_name,
        provider: program.project.outermost_configuration(site, claim.context.call_sites())?,
        region: region.clone(),
        name: name.as_name()?.clone(),
    })
}
