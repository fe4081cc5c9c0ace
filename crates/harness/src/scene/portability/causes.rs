//! From what each machine's run has found to each cause once.

use blitbob_analysis::{DiagnosticKind as Kind, Target};

use super::trial::{self, Ending, Trial};
use crate::scene::Scene;
use crate::scene::findings::First;
use crate::{Diagnostic, Origin, Result};

/// A picture may differ for a moment as a display is set up.
const DIFFERING_FRAMES: usize = 5;

/// One cause, and the machines on which it bites. None stands for the scene's own.
#[derive(Debug)]
pub(super) struct Merged {
    pub first: First,
    pub machines: Vec<Option<Target>>,
}

/// What a quick processor makes of a missing wait is that missing wait.
fn family(kind: Kind) -> Kind {
    if kind == Kind::BusyWrite { Kind::NoWait } else { kind }
}

fn is_same(a: &First, b: &First) -> bool {
    let kinds = [a, b].map(|it| family(it.diagnostic.kind));
    // These are told once in a run, of whichever instruction comes first.
    kinds[0] == kinds[1]
        && (a.site == b.site
            || matches!(kinds[0], Kind::Beam | Kind::Version | Kind::Stack | Kind::Lacking))
}

/// The machines on which what the own run has found does harm.
fn machines_of(first: &First, trials: &[Trial]) -> Vec<Option<Target>> {
    let Diagnostic { bites_on, kind, .. } = first.diagnostic;
    let bites = |trial: &&Trial| match trial.target {
        // Only the own run is asked to exit.
        _ if matches!(kind, Kind::Leak | Kind::Exit) => true,
        _ if bites_on.is_empty() => trial.found.iter().any(|other| is_same(first, other)),
        // A program may look where its data is, and copy it to chip RAM.
        Some(target) if kind == Kind::NotChip && bites_on.contains(&target) => {
            trial.found.iter().any(|it| it.diagnostic.kind == kind)
                || trial.ending.mishap().is_some()
        }
        // Or it may take as much as there is.
        Some(Target::A500) if kind == Kind::Memory => {
            trial.refusal.is_some() || trial.ending.mishap().is_some()
        }
        target => target.is_some_and(|it| bites_on.contains(&it)),
    };
    trials.iter().filter(bites).map(|trial| trial.target).collect()
}

/// Whether a known cause is enough to explain whatever else goes wrong on a machine.
fn explains(cause: &Merged, target: Option<Target>) -> bool {
    let Diagnostic { bites_on, kind, .. } = cause.first.diagnostic;
    match target {
        _ if matches!(kind, Kind::Leak | Kind::Exit) => false,
        None => cause.first.is_warning,
        Some(Target::Dirty)
            if matches!(
                kind,
                Kind::Unwritten | Kind::Unset | Kind::Outside | Kind::Copper | Kind::Stray
            ) =>
        {
            true
        }
        Some(target) => bites_on.contains(&target) && cause.machines.contains(&Some(target)),
    }
}

fn of_ending(trial: &Trial) -> Option<First> {
    let kind =
        if matches!(trial.ending, Ending::DoesNotLoad(_)) { Kind::Memory } else { Kind::Machine };
    let diagnostic = Diagnostic::plain(kind, Origin::Host, trial.ending.mishap()?.into());
    Some(First { frame: trial.frames, is_warning: true, diagnostic, site: None })
}

fn of_pictures(scene: &Scene, own: &Trial, dirty: &Trial) -> Result<Option<First>> {
    let pairs = (1..).zip(own.pictures.iter().zip(&dirty.pictures));
    let mut differing =
        pairs.filter(|(_, (own, dirty))| own.is_some() && own != dirty).map(|(frame, _)| frame);
    let Some(frame) = differing.next().filter(|_| differing.count() >= DIFFERING_FRAMES) else {
        return Ok(None);
    };
    let text = "the program shows other pictures when memory and registers hold rubbish";
    let diagnostic = trial::parting(scene, frame)?
        .unwrap_or_else(|| Diagnostic::plain(Kind::Machine, Origin::Host, text.into()));
    Ok(Some(First { frame, is_warning: false, diagnostic, site: None }))
}

/// What first goes wrong on another machine, and not on the scene's own.
fn first_mishap(scene: &Scene, trial: &Trial, own: &Trial) -> Result<Option<First>> {
    let is_new = |first: &&First| !own.found.iter().any(|known| is_same(known, first));
    // A program that gives up for want of a later system has asked for one, as it should.
    let warning = trial
        .found
        .iter()
        .filter(is_new)
        .find(|it| it.is_warning && trial.ending != Ending::GivesUp);
    let mishap =
        warning.cloned().or_else(|| of_ending(trial).filter(|_| own.ending.mishap().is_none()));
    let exits_early = matches!(trial.ending, Ending::Exits(_))
        && (trial.frames + 2 < own.frames * 3 / 4 || trial.ending != own.ending);
    let refusal = trial
        .refusal
        .clone()
        .filter(|it| own.refusal.as_ref().is_none_or(|known| !is_same(known, it)));
    Ok(match refusal {
        // A use of the null pointer names the request itself.
        Some(_) if mishap.as_ref().is_some_and(|it| it.diagnostic.kind == Kind::Outside) => mishap,
        Some(mut refusal) if mishap.is_some() || exits_early => {
            let sequel = mishap.map_or("the program then exits".into(), |it| {
                format!("then {}", it.diagnostic.text)
            });
            refusal.diagnostic.text = format!("{}; {sequel}", refusal.diagnostic.text);
            Some(refusal)
        }
        _ if mishap.is_none() && trial.target == Some(Target::Dirty) => {
            of_pictures(scene, own, trial)?
        }
        _ => mishap,
    })
}

/// `trials` begin with that on the scene's own machine.
pub(super) fn merge(scene: &Scene, trials: &[Trial]) -> Result<Vec<Merged>> {
    let (own, keys) = (&trials[0], &scene.file.diagnostics);
    let known = own
        .found
        .iter()
        .map(|first| Merged { machines: machines_of(first, trials), first: first.clone() });
    let mut causes: Vec<_> = known.filter(|it| !it.machines.is_empty()).collect();
    if let Some(first) = of_ending(own).filter(|_| !causes.iter().any(|it| explains(it, None))) {
        let alike = trials.iter().filter(|trial| trial.ending.mishap().is_some());
        causes.push(Merged { first, machines: alike.map(|trial| trial.target).collect() });
    }
    let of_own = causes.len();
    for trial in &trials[1..] {
        if causes[..of_own].iter().any(|it| explains(it, trial.target)) {
            continue;
        }
        let Some(mut first) = first_mishap(scene, trial, own)? else { continue };
        // No Amiga has clean memory, so what crashes on dirt is wrong on them all.
        let is_target = trial.target.is_some_and(|it| keys.targets.contains(&it));
        first.is_warning = is_target || first.is_warning && trial.target == Some(Target::Dirty);
        let is_allowed = keys.allow.iter().any(|rule| {
            rule.kind() == first.diagnostic.kind
                && rule.routine().is_none()
                && rule.frames().is_none()
        });
        match causes[of_own..]
            .iter_mut()
            .find(|it| is_same(&it.first, &first) && first.diagnostic.instruction != Origin::Host)
        {
            Some(cause) => {
                cause.machines.push(trial.target);
                cause.first.is_warning |= first.is_warning;
            }
            None if is_allowed => {}
            None => causes.push(Merged { first, machines: vec![trial.target] }),
        }
    }
    causes.sort_by_key(|cause| !cause.first.is_warning);
    Ok(causes)
}
