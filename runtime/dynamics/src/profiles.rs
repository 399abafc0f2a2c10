//! The model whose worlds are the profiles of pure strategies, and what can be said of a strategy in it.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Oracle, Program, Strategy};
use ludex_game::information::{Tree, TreeNode};
use ludex_game::markov::add_scaled;
use ludex_game::{Move, Player, PlayerSet, Rational, Result, Turn};
use ludex_logic::{Attitudes, ModelBuilder, ModelChecker, Naming, PointedModel, Preferences, Utility};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

const MAX_PROFILES: usize = 1 << 24;

/// Which strategies are defensible, for a player and for the strong or the weak test.
#[derive(Default)]
struct DefensibleStrategies(Mutex<FxHashMap<(Player, bool), Arc<FixedBitSet>>>);

/// Whether a program allows each of the tree's actions. The program is held so that the address in its key is not
/// reused.
type Allowed = (Program, Arc<FixedBitSet>);

/// All profiles of pure strategies, numbered in mixed radix with a digit for each information set. A player's digits
/// are adjacent, and form the number of that player's strategy.
struct ProfileSpace {
    game: ModelChecker,
    tree: Tree,
    /// The place value of each information set's digit.
    units: Vec<usize>,
    /// For each player, the place value of their last digit, and the number of their strategies.
    axes: Vec<(usize, usize)>,
    /// The utility of each profile for each player, profile by profile.
    utilities: Vec<Utility>,
    allowed: Mutex<FxHashMap<(usize, Player), Allowed>>,
}

impl ProfileSpace {
    fn new(game: &ModelChecker) -> Result<(ProfileSpace, usize)> {
        let tree = Tree::new(game.rules(), game.rules().start(), game.limits())?;
        let mut units = vec![0; tree.sets().len()];
        let mut axes = Vec::new();
        let mut count = 1usize;
        for player in game.players().rev() {
            let unit = count;
            for set in tree.sets_of(player).rev() {
                units[set] = count;
                count = count.saturating_mul(tree.sets()[set].actions.len());
            }
            axes.insert(0, (unit, count / unit));
        }
        if count > MAX_PROFILES {
            let message = format!("the game has more than the limit of {MAX_PROFILES} strategy profiles");
            return Err(Diagnostic::limit(message).into());
        }
        Ok((
            ProfileSpace { game: game.clone(), tree, units, axes, utilities: Vec::new(), allowed: Mutex::default() },
            count,
        ))
    }

    fn branch(&self, profile: usize, set: usize) -> usize {
        profile / self.units[set] % self.tree.sets()[set].actions.len()
    }

    /// The place among the tree's actions of what the player does at each of their information sets.
    fn actions(&self, profile: usize, player: Player) -> impl Iterator<Item = usize> {
        self.tree.sets_of(player).map(move |set| self.tree.sets()[set].actions.start + self.branch(profile, set))
    }

    fn strategy(&self, profile: usize, player: Player) -> usize {
        profile / self.axes[player].0 % self.axes[player].1
    }

    /// The expected payoffs, and the end if it is certain.
    fn outcome(&self, profile: usize) -> (Vec<Rational>, Option<usize>) {
        let tree = &self.tree;
        let mut payoffs = vec![Rational::ZERO; self.axes.len()];
        let mut pending = vec![(0, Rational::ONE)];
        let mut certain = None;
        while let Some((node, chance)) = pending.pop() {
            match tree.node(node) {
                TreeNode::Choice { set } => {
                    pending.push((tree.child(node, self.branch(profile, set as usize)), chance))
                }
                TreeNode::Chance { lottery } => {
                    pending.extend(tree.children(node).zip(tree.probabilities(lottery).iter().map(|it| it * &chance)));
                }
                TreeNode::End { outcome } => {
                    add_scaled(&mut payoffs, &chance, &tree.outcomes()[outcome as usize]);
                    certain = certain.or(chance.is_one().then_some(node));
                }
            }
        }
        (payoffs, certain)
    }

    fn write(&self, profile: usize) -> String {
        let game = self.game.rules();
        let strategy = |(player, name): (Player, &String)| {
            let moves = self.actions(profile, player).map(|action| game.write_move(self.tree.actions()[action]));
            format!("{name}: {}", moves.collect::<Vec<_>>().join(" "))
        };
        format!("the profile ({})", game.info().players.iter().enumerate().map(strategy).collect::<Vec<_>>().join(", "))
    }

    /// The player's actions that the program allows at every node of their information set.
    fn allowed(&self, player: Player, program: &Program) -> Result<Arc<FixedBitSet>> {
        if let Some((_, known)) = self.allowed.lock().get(&(program.address(), player)) {
            return Ok(known.clone());
        }
        let tree = &self.tree;
        let mut allowed = FixedBitSet::with_capacity(self.tree.actions().len());
        allowed.insert_range(..);
        let strategy = Strategy { name: String::new(), player, conduct: Conduct::Written(program.clone()) };
        for node in tree.nodes().filter(|node| tree.mover(*node) == Some(player)) {
            let mut offers: Vec<(Move, Rational)> = Vec::new();
            self.game.offers(&strategy, tree.state(node), &mut offers)?;
            let actions = tree.set_at(node).into_iter().flat_map(|set| tree.sets()[set].actions.clone());
            let refused = actions.filter(|action| offers.iter().all(|offer| offer.0 != tree.actions()[*action]));
            refused.for_each(|action| allowed.remove(action));
        }
        let allowed = Arc::new(allowed);
        self.allowed.lock().insert((program.address(), player), (program.clone(), allowed.clone()));
        Ok(allowed)
    }
}

fn number_of(profile: &[u64]) -> usize {
    profile[profile.len() - 1] as usize
}

/// `profiles(G)`. A world has the state of the end that its profile leads to, or of the start if chance has a say.
pub fn profiles(checker: &ModelChecker) -> Result<PointedModel> {
    let (mut profiles, count) = ProfileSpace::new(checker)?;
    let preferences = Preferences::of(checker)?;
    let mut worlds = ModelBuilder::new(checker.rules().info().words(), true, checker.limits());
    for profile in 0..count {
        let (payoffs, end) = profiles.outcome(profile);
        let end = end.map(|end| profiles.tree.state(end));
        worlds.add(end.unwrap_or(checker.rules().start()))?;
        let (winners, utilities) = match end {
            Some(end) => (checker.rules().winners(end)?, preferences.utilities(end)?),
            None => (PlayerSet::sole_best(&payoffs), payoffs.iter().cloned().map(Utility::Payoff).collect()),
        };
        worlds.connect((Turn::End, winners), [], [])?;
        worlds.pay(&payoffs);
        profiles.utilities.extend(utilities);
    }
    let classes = |player| (0..count).map(|profile| profiles.strategy(profile, player) as u32).collect();
    let attitudes = Attitudes { classes: checker.players().map(classes).collect(), ..Attitudes::default() };
    let profiles = Arc::new(profiles);
    let named = profiles.clone();
    let naming: Naming = Arc::new(move |world| named.write(number_of(world)));
    let model = worlds.derived(checker, attitudes, naming, Some(profiles));
    let graph = model.graph()?;
    let current = graph.positions().map(|world| graph.state(world).to_vec()).collect();
    Ok(PointedModel { checker: model, current })
}

fn profile_space(checker: &ModelChecker) -> Result<&ProfileSpace> {
    let elsewhere = || Diagnostic::error("this speaks of strategy profiles").note("first `use profiles(G)`");
    Ok(checker.attachment().ok_or_else(elsewhere)?)
}

/// Whether the program allows every move of the player's strategy in this profile.
pub fn plays(checker: &ModelChecker, player: Player, program: &Program, profile: &[u64]) -> Result<bool> {
    if !program.is_single_step() {
        return Err(Diagnostic::error("`plays` needs a program that makes exactly one move").into());
    }
    let profiles = profile_space(checker)?;
    let allowed = profiles.allowed(player, program)?;
    Ok(profiles.actions(number_of(profile), player).all(|action| allowed[action]))
}

/// Whether, for each other strategy of the player, some remaining profile makes this one at least as good. If
/// `strongly`, one profile must do so for them all.
pub fn is_defensible(checker: &ModelChecker, player: Player, strongly: bool, profile: &[u64]) -> Result<bool> {
    let profiles = profile_space(checker)?;
    let verdicts = checker.cache::<DefensibleStrategies>();
    let known = verdicts.0.lock().get(&(player, strongly)).cloned();
    let defensible =
        known.map_or_else(|| defensible_strategies(checker, profiles, player, strongly).map(Arc::new), Ok)?;
    verdicts.0.lock().insert((player, strongly), defensible.clone());
    Ok(defensible[profiles.strategy(number_of(profile), player)])
}

fn defensible_strategies(
    checker: &ModelChecker,
    profiles: &ProfileSpace,
    player: Player,
    strongly: bool,
) -> Result<FixedBitSet> {
    let graph = checker.graph()?;
    let preferences = Preferences::of(&profiles.game)?;
    let (unit, count) = profiles.axes[player];
    let mut remaining = vec![Vec::new(); count];
    for profile in graph.positions().map(|world| number_of(graph.state(world))) {
        remaining[profiles.strategy(profile, player)].push(profile);
    }
    let utility = |profile: usize| &profiles.utilities[profile * profiles.axes.len() + player];
    let mut defensible = FixedBitSet::with_capacity(count);
    for (own, worlds) in remaining.iter().enumerate() {
        checker.limits().check()?;
        let holds_up = |world: usize, rival: usize| {
            !preferences.prefers(player, utility(world - own * unit + rival * unit), utility(world))
        };
        let verdict = match strongly {
            true => worlds.iter().any(|world| (0..count).all(|rival| holds_up(*world, rival))),
            false => (0..count).all(|rival| worlds.iter().any(|world| holds_up(*world, rival))),
        };
        defensible.set(own, verdict);
    }
    Ok(defensible)
}
